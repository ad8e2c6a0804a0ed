// The C++ overloads of the graph functions. A part of cuda_runtime.h.
#pragma once

#include "runtime_templates.h"

extern "C++" {

inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, cudaGraphNode_t* /*bad_node*/,
                                        char* /*log*/, size_t /*log_bytes*/) {
    return cudaGraphInstantiate(executable, graph, 0);
}

inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphNode_t* bad_node,
                                       cudaGraphExecUpdateResult* result) {
    cudaGraphExecUpdateResultInfo outcome = {cudaGraphExecUpdateError};
    const cudaError_t error = cudaGraphExecUpdate(executable, graph, &outcome);
    if (bad_node) *bad_node = outcome.errorNode;
    if (result) *result = outcome.result;
    return error;
}

template <class T>
cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                           size_t count, const T& variable, const void* from, size_t bytes,
                                           size_t offset, cudaMemcpyKind kind) {
    return cudaGraphAddMemcpyNodeToSymbol(node, graph, after, count, __simt::symbol(variable), from, bytes, offset,
                                          kind);
}

template <class T>
cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                             size_t count, void* to, const T& variable, size_t bytes, size_t offset,
                                             cudaMemcpyKind kind) {
    return cudaGraphAddMemcpyNodeFromSymbol(node, graph, after, count, to, __simt::symbol(variable), bytes, offset,
                                            kind);
}

template <class T>
cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const T& variable, const void* from,
                                                 size_t bytes, size_t offset, cudaMemcpyKind kind) {
    return cudaGraphMemcpyNodeSetParamsToSymbol(node, __simt::symbol(variable), from, bytes, offset, kind);
}

template <class T>
cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void* to, const T& variable, size_t bytes,
                                                   size_t offset, cudaMemcpyKind kind) {
    return cudaGraphMemcpyNodeSetParamsFromSymbol(node, to, __simt::symbol(variable), bytes, offset, kind);
}

template <class T>
cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                     const T& variable, const void* from, size_t bytes, size_t offset,
                                                     cudaMemcpyKind kind) {
    return cudaGraphExecMemcpyNodeSetParamsToSymbol(executable, node, __simt::symbol(variable), from, bytes, offset,
                                                    kind);
}

template <class T>
cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable, cudaGraphNode_t node, void* to,
                                                       const T& variable, size_t bytes, size_t offset,
                                                       cudaMemcpyKind kind) {
    return cudaGraphExecMemcpyNodeSetParamsFromSymbol(executable, node, to, __simt::symbol(variable), bytes, offset,
                                                      kind);
}

template <class T>
cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, T* data, unsigned int count, unsigned int flags) {
    return cudaUserObjectCreate(
        object, data, [](void* pointer) { delete static_cast<T*>(pointer); }, count, flags);
}
}
