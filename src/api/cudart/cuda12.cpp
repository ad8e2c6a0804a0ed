// What programs built with CUDA 12 call, and CUDA 13 renamed, changed or dropped.
#include "api/cudart/cuda12.hpp"

#include <cuda_runtime_api.h>

namespace {

cudaMemLocation location_of(int device) {
    return device == cudaCpuDeviceId ? cudaMemLocation{cudaMemLocationTypeHost, 0}
                                     : cudaMemLocation{cudaMemLocationTypeDevice, device};
}

}  // namespace

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
cudaError_t cudaThreadGetLimit(size_t* value, cudaLimit limit) { return cudaDeviceGetLimit(value, limit); }
cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) { return cudaDeviceSetLimit(limit, value); }
cudaError_t cudaThreadGetCacheConfig(cudaFuncCache* config) { return cudaDeviceGetCacheConfig(config); }
cudaError_t cudaThreadSetCacheConfig(cudaFuncCache config) { return cudaDeviceSetCacheConfig(config); }

// These once converted values for GPUs without double precision, and have nothing to do on any other.
cudaError_t cudaSetDoubleForDevice(double* /*value*/) { return cudaSuccess; }
cudaError_t cudaSetDoubleForHost(double* /*value*/) { return cudaSuccess; }

cudaError_t cudaEventElapsedTime_v2(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
    return cudaEventElapsedTime(milliseconds, start, end);
}

cudaError_t cudaMemAdvise_v2(const void* pointer, size_t bytes, cudaMemoryAdvise advice, cudaMemLocation location) {
    return cudaMemAdvise(pointer, bytes, advice, location);
}

cudaError_t cudaMemPrefetchAsync_v2(const void* pointer, size_t bytes, cudaMemLocation location, unsigned flags,
                                    cudaStream_t stream) {
    return cudaMemPrefetchAsync(pointer, bytes, location, flags, stream);
}

// The same names take other parameters in CUDA 12, so only the symbol's version tells the two apart. A prefetch
// queues nothing, and is the same whichever the default stream is.
extern "C" [[gnu::visibility("default")]] cudaError_t cuda12MemAdvise(const void* pointer, size_t bytes,
                                                                      cudaMemoryAdvise advice, int device) {
    return cudaMemAdvise(pointer, bytes, advice, location_of(device));
}

extern "C" [[gnu::visibility("default")]] cudaError_t cuda12MemPrefetchAsync(const void* pointer, size_t bytes,
                                                                             int device, cudaStream_t stream) {
    return cudaMemPrefetchAsync(pointer, bytes, location_of(device), 0, stream);
}

// CUDA 12 has two forms of each function on graph edges: without edge data, and with it (`_v2`).
#define SIMT_EXPORT extern "C" [[gnu::visibility("default")]] cudaError_t

SIMT_EXPORT cuda12GraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                       size_t count) {
    return cudaGraphAddDependencies(graph, from, to, nullptr, count);
}

SIMT_EXPORT cudaGraphAddDependencies_v2(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                        const cudaGraphEdgeData* edges, size_t count) {
    return cudaGraphAddDependencies(graph, from, to, edges, count);
}

SIMT_EXPORT cuda12GraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, size_t* count) {
    return cudaGraphGetEdges(graph, from, to, nullptr, count);
}

SIMT_EXPORT cudaGraphGetEdges_v2(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                                 cudaGraphEdgeData* edges, size_t* count) {
    return cudaGraphGetEdges(graph, from, to, edges, count);
}

SIMT_EXPORT cuda12GraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                          size_t count) {
    return cudaGraphRemoveDependencies(graph, from, to, nullptr, count);
}

SIMT_EXPORT cudaGraphRemoveDependencies_v2(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                           const cudaGraphEdgeData* edges, size_t count) {
    return cudaGraphRemoveDependencies(graph, from, to, edges, count);
}

SIMT_EXPORT cuda12GraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes, size_t* count) {
    return cudaGraphNodeGetDependencies(node, nodes, nullptr, count);
}

SIMT_EXPORT cudaGraphNodeGetDependencies_v2(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
                                            size_t* count) {
    return cudaGraphNodeGetDependencies(node, nodes, edges, count);
}

SIMT_EXPORT cuda12GraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes, size_t* count) {
    return cudaGraphNodeGetDependentNodes(node, nodes, nullptr, count);
}

SIMT_EXPORT cudaGraphNodeGetDependentNodes_v2(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
                                              size_t* count) {
    return cudaGraphNodeGetDependentNodes(node, nodes, edges, count);
}

SIMT_EXPORT cuda12GraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                               cudaGraphNodeParams* parameters) {
    return cudaGraphAddNode(node, graph, after, nullptr, count, parameters);
}

SIMT_EXPORT cudaGraphAddNode_v2(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                const cudaGraphEdgeData* edges, size_t count, cudaGraphNodeParams* parameters) {
    return cudaGraphAddNode(node, graph, after, edges, count, parameters);
}

SIMT_EXPORT cuda12StreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* nodes, size_t count,
                                                  unsigned flags) {
    return cudaStreamUpdateCaptureDependencies(stream, nodes, nullptr, count, flags);
}

cudaError_t cudaStreamUpdateCaptureDependencies_v2(cudaStream_t stream, cudaGraphNode_t* nodes,
                                                   const cudaGraphEdgeData* edges, size_t count, unsigned flags) {
    return cudaStreamUpdateCaptureDependencies(stream, nodes, edges, count, flags);
}

SIMT_EXPORT cuda12StreamUpdateCaptureDependencies_ptsz(cudaStream_t stream, cudaGraphNode_t* nodes, size_t count,
                                                       unsigned flags) {
    return cuda12StreamUpdateCaptureDependencies(stream != nullptr ? stream : cudaStreamPerThread, nodes, count, flags);
}

cudaError_t cudaStreamGetCaptureInfo_v2(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                                        cudaGraph_t* graph, const cudaGraphNode_t** dependencies, size_t* count) {
    return cudaStreamGetCaptureInfo(stream, status, id, graph, dependencies, nullptr, count);
}

cudaError_t cudaStreamGetCaptureInfo_v3(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                                        cudaGraph_t* graph, const cudaGraphNode_t** dependencies,
                                        const cudaGraphEdgeData** edges, size_t* count) {
    return cudaStreamGetCaptureInfo(stream, status, id, graph, dependencies, edges, count);
}

__asm__(
    ".symver cuda12GraphAddDependencies, cudaGraphAddDependencies@libcudart.so.12\n"
    ".symver cuda12GraphGetEdges, cudaGraphGetEdges@libcudart.so.12\n"
    ".symver cuda12GraphRemoveDependencies, cudaGraphRemoveDependencies@libcudart.so.12\n"
    ".symver cuda12GraphNodeGetDependencies, cudaGraphNodeGetDependencies@libcudart.so.12\n"
    ".symver cuda12GraphNodeGetDependentNodes, cudaGraphNodeGetDependentNodes@libcudart.so.12\n"
    ".symver cuda12GraphAddNode, cudaGraphAddNode@libcudart.so.12\n"
    ".symver cuda12StreamUpdateCaptureDependencies, cudaStreamUpdateCaptureDependencies@libcudart.so.12\n"
    ".symver cuda12StreamUpdateCaptureDependencies_ptsz, cudaStreamUpdateCaptureDependencies_ptsz@libcudart.so.12\n"
    ".symver cuda12MemAdvise, cudaMemAdvise@libcudart.so.12\n"
    ".symver cuda12MemPrefetchAsync, cudaMemPrefetchAsync@libcudart.so.12\n"
    ".symver cuda12MemPrefetchAsync, cudaMemPrefetchAsync_ptsz@libcudart.so.12\n");
