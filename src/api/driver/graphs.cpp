// Graphs. Only the parameters of kernel and copy nodes differ from the runtime API's.
#include "api/driver/boxes.hpp"
#include "api/driver/earlier_versions.hpp"
#include "api/driver/forward.hpp"

using namespace simt;
using namespace simt::driver;

SIMT_FORWARD(driver_call, cuGraphCreate, cudaGraphCreate, 2)
SIMT_FORWARD(driver_call, cuGraphClone, cudaGraphClone, 2)
SIMT_FORWARD(driver_call, cuGraphDestroy, cudaGraphDestroy, 1)
SIMT_FORWARD(driver_call, cuGraphDestroyNode, cudaGraphDestroyNode, 1)
SIMT_FORWARD(driver_call, cuGraphDebugDotPrint, cudaGraphDebugDotPrint, 3)
SIMT_FORWARD(driver_call, cuGraphAddDependencies_v2, cudaGraphAddDependencies, 5)
SIMT_FORWARD(driver_call, cuGraphRemoveDependencies_v2, cudaGraphRemoveDependencies, 5)
SIMT_FORWARD(driver_call, cuGraphGetNodes, cudaGraphGetNodes, 3)
SIMT_FORWARD(driver_call, cuGraphGetRootNodes, cudaGraphGetRootNodes, 3)
SIMT_FORWARD(driver_call, cuGraphGetEdges_v2, cudaGraphGetEdges, 5)
SIMT_FORWARD(driver_call, cuGraphNodeFindInClone, cudaGraphNodeFindInClone, 3)
SIMT_FORWARD(driver_call, cuGraphNodeGetDependencies_v2, cudaGraphNodeGetDependencies, 4)
SIMT_FORWARD(driver_call, cuGraphNodeGetDependentNodes_v2, cudaGraphNodeGetDependentNodes, 4)
SIMT_FORWARD(driver_call, cuGraphNodeGetType, cudaGraphNodeGetType, 2)

SIMT_FORWARD(driver_call, cuGraphAddEmptyNode, cudaGraphAddEmptyNode, 4)
SIMT_FORWARD(driver_call, cuGraphAddHostNode, cudaGraphAddHostNode, 5)
SIMT_FORWARD(driver_call, cuGraphHostNodeGetParams, cudaGraphHostNodeGetParams, 2)
SIMT_FORWARD(driver_call, cuGraphHostNodeSetParams, cudaGraphHostNodeSetParams, 2)
SIMT_FORWARD(driver_call, cuGraphExecHostNodeSetParams, cudaGraphExecHostNodeSetParams, 3)
SIMT_FORWARD(driver_call, cuGraphAddChildGraphNode, cudaGraphAddChildGraphNode, 5)
SIMT_FORWARD(driver_call, cuGraphChildGraphNodeGetGraph, cudaGraphChildGraphNodeGetGraph, 2)
SIMT_FORWARD(driver_call, cuGraphExecChildGraphNodeSetParams, cudaGraphExecChildGraphNodeSetParams, 3)
SIMT_FORWARD(driver_call, cuGraphAddEventRecordNode, cudaGraphAddEventRecordNode, 5)
SIMT_FORWARD(driver_call, cuGraphEventRecordNodeGetEvent, cudaGraphEventRecordNodeGetEvent, 2)
SIMT_FORWARD(driver_call, cuGraphEventRecordNodeSetEvent, cudaGraphEventRecordNodeSetEvent, 2)
SIMT_FORWARD(driver_call, cuGraphExecEventRecordNodeSetEvent, cudaGraphExecEventRecordNodeSetEvent, 3)
SIMT_FORWARD(driver_call, cuGraphAddEventWaitNode, cudaGraphAddEventWaitNode, 5)
SIMT_FORWARD(driver_call, cuGraphEventWaitNodeGetEvent, cudaGraphEventWaitNodeGetEvent, 2)
SIMT_FORWARD(driver_call, cuGraphEventWaitNodeSetEvent, cudaGraphEventWaitNodeSetEvent, 2)
SIMT_FORWARD(driver_call, cuGraphExecEventWaitNodeSetEvent, cudaGraphExecEventWaitNodeSetEvent, 3)
SIMT_FORWARD(driver_call, cuGraphAddMemAllocNode, cudaGraphAddMemAllocNode, 5)
SIMT_FORWARD(driver_call, cuGraphMemAllocNodeGetParams, cudaGraphMemAllocNodeGetParams, 2)
SIMT_FORWARD(driver_call, cuGraphAddMemFreeNode, cudaGraphAddMemFreeNode, 5)
SIMT_FORWARD(driver_call, cuGraphMemFreeNodeGetParams, cudaGraphMemFreeNodeGetParams, 2)
SIMT_FORWARD(driver_call, cuGraphMemsetNodeGetParams, cudaGraphMemsetNodeGetParams, 2)
SIMT_FORWARD(driver_call, cuGraphMemsetNodeSetParams, cudaGraphMemsetNodeSetParams, 2)
SIMT_FORWARD(driver_call, cuGraphKernelNodeGetAttribute, cudaGraphKernelNodeGetAttribute, 3)
SIMT_FORWARD(driver_call, cuGraphKernelNodeSetAttribute, cudaGraphKernelNodeSetAttribute, 3)
SIMT_FORWARD(driver_call, cuGraphKernelNodeCopyAttributes, cudaGraphKernelNodeCopyAttributes, 2)

SIMT_FORWARD(context_call, cuGraphInstantiateWithFlags, cudaGraphInstantiateWithFlags, 3)
SIMT_FORWARD(context_call, cuGraphInstantiateWithParams, cudaGraphInstantiateWithParams, 3)
SIMT_FORWARD(driver_call, cuGraphUpload, cudaGraphUpload, 2)
SIMT_FORWARD(driver_call, cuGraphLaunch, cudaGraphLaunch, 2)
SIMT_FORWARD(driver_call, cuGraphExecUpdate_v2, cudaGraphExecUpdate, 3)
SIMT_FORWARD(driver_call, cuGraphExecDestroy, cudaGraphExecDestroy, 1)
SIMT_FORWARD(driver_call, cuGraphExecGetFlags, cudaGraphExecGetFlags, 2)
SIMT_FORWARD(driver_call, cuGraphNodeGetEnabled, cudaGraphNodeGetEnabled, 3)
SIMT_FORWARD(driver_call, cuGraphNodeSetEnabled, cudaGraphNodeSetEnabled, 3)

SIMT_FORWARD(driver_call, cuDeviceGetGraphMemAttribute, cudaDeviceGetGraphMemAttribute, 3)
SIMT_FORWARD(driver_call, cuDeviceSetGraphMemAttribute, cudaDeviceSetGraphMemAttribute, 3)
SIMT_FORWARD(driver_call, cuDeviceGraphMemTrim, cudaDeviceGraphMemTrim, 1)
SIMT_FORWARD(driver_call, cuUserObjectCreate, cudaUserObjectCreate, 5)
SIMT_FORWARD(driver_call, cuUserObjectRetain, cudaUserObjectRetain, 2)
SIMT_FORWARD(driver_call, cuUserObjectRelease, cudaUserObjectRelease, 2)
SIMT_FORWARD(driver_call, cuGraphRetainUserObject, cudaGraphRetainUserObject, 4)
SIMT_FORWARD(driver_call, cuGraphReleaseUserObject, cudaGraphReleaseUserObject, 3)

namespace {

/// A node's parameters as the runtime API takes them, and the context that the driver's form names, if any.
struct Work {
    cudaGraphNodeParams parameters{};
    CUcontext context = nullptr;
};

template <class Kernel>
Work kernel_work(const Kernel& p) {
    Work work{{.type = cudaGraphNodeTypeKernel,
               .kernel = {p.func,
                          {p.gridDimX, p.gridDimY, p.gridDimZ},
                          {p.blockDimX, p.blockDimY, p.blockDimZ},
                          p.sharedMemBytes,
                          p.kernelParams,
                          p.extra}}};
    if constexpr (requires { p.kern; }) {
        if (p.func == nullptr) {
            work.parameters.kernel.func = p.kern;
            work.context = p.ctx;
        }
    }
    return work;
}

Work work_of(Context& /*context*/, const CUDA_KERNEL_NODE_PARAMS_v1& kernel) { return kernel_work(kernel); }
Work work_of(Context& /*context*/, const CUDA_KERNEL_NODE_PARAMS& kernel) { return kernel_work(kernel); }

Work work_of(Context& context, const CUDA_MEMCPY3D& box) {
    return {{.type = cudaGraphNodeTypeMemcpy, .memcpy = {.copyParams = runtime_copy(context, box)}}};
}

Work work_of(Context& /*context*/, const CUDA_MEMSET_NODE_PARAMS& fill) {
    return {{.type = cudaGraphNodeTypeMemset, .memset = std::bit_cast<cudaMemsetParams>(fill)}};
}

Work work_of(Context& context, const CUgraphNodeParams& any) {
    if (any.type == CU_GRAPH_NODE_TYPE_KERNEL) return kernel_work(any.kernel);
    if (any.type == CU_GRAPH_NODE_TYPE_MEMCPY) return work_of(context, any.memcpy.copyParams);
    if (any.type == CU_GRAPH_NODE_TYPE_BATCH_MEM_OP)
        throw Failure(Failure::Kind::Unsupported, "simt has no graph nodes for batches of memory operations");
    return {std::bit_cast<cudaGraphNodeParams>(any)};
}

/// Calls `function(arguments..., the runtime's form of parameters)`, and gives back what that has written to them.
template <class Parameters, class Function, class... Arguments>
void call_with_work(Context& context, Parameters* parameters, Function function, Arguments... arguments) {
    Work work = work_of(context, deref(parameters));
    const OnDevice scope(work.context != nullptr ? context_of(context_or_current(context, work.context)->device)
                                                 : context);
    call_runtime(function, arguments..., &work.parameters);
    if constexpr (std::is_same_v<Parameters, CUgraphNodeParams>) {
        if (parameters->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
            parameters->alloc.dptr = address_of(work.parameters.alloc.dptr);
        if (parameters->type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
            parameters->conditional.phGraph_out = work.parameters.conditional.phGraph_out;
    }
}

template <class Parameters>
CUresult add(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count, Parameters* parameters,
             const char* symbol = __builtin_FUNCTION()) {
    return driver_call(
        [&](Context& context) {
            call_with_work(context, parameters, cudaGraphAddNode, node, graph, after, nullptr, count);
        },
        symbol);
}

template <class Parameters>
CUresult set(CUgraphNode node, Parameters* parameters, const char* symbol = __builtin_FUNCTION()) {
    return driver_call([&](Context& context) { call_with_work(context, parameters, cudaGraphNodeSetParams, node); },
                       symbol);
}

template <class Parameters>
CUresult set(CUgraphExec executable, CUgraphNode node, Parameters* parameters,
             const char* symbol = __builtin_FUNCTION()) {
    return driver_call(
        [&](Context& context) { call_with_work(context, parameters, cudaGraphExecNodeSetParams, executable, node); },
        symbol);
}

template <class Kernel>
void get_kernel(CUgraphNode node, Kernel* parameters) {
    cudaKernelNodeParams p{};
    call_runtime(cudaGraphKernelNodeGetParams, node, &p);
    deref(parameters) = {static_cast<CUfunction>(p.func),
                         p.gridDim.x,
                         p.gridDim.y,
                         p.gridDim.z,
                         p.blockDim.x,
                         p.blockDim.y,
                         p.blockDim.z,
                         p.sharedMemBytes,
                         p.kernelParams,
                         p.extra};
}

}  // namespace

#define SIMT_NEW_NODE CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count

#define SIMT_KERNEL_NODE_FUNCTIONS(version, Parameters)                                        \
    CUresult cuGraphAddKernelNode##version(SIMT_NEW_NODE, const Parameters* kernel) {          \
        return add(node, graph, after, count, kernel);                                         \
    }                                                                                          \
    CUresult cuGraphKernelNodeSetParams##version(CUgraphNode node, const Parameters* kernel) { \
        return set(node, kernel);                                                              \
    }                                                                                          \
    CUresult cuGraphExecKernelNodeSetParams##version(CUgraphExec executable, CUgraphNode node, \
                                                     const Parameters* kernel) {               \
        return set(executable, node, kernel);                                                  \
    }

SIMT_KERNEL_NODE_FUNCTIONS(, CUDA_KERNEL_NODE_PARAMS_v1)
SIMT_KERNEL_NODE_FUNCTIONS(_v2, CUDA_KERNEL_NODE_PARAMS)

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS_v1* kernel) {
    return driver_call([&](Context&) { get_kernel(node, kernel); });
}

CUresult cuGraphKernelNodeGetParams_v2(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* kernel) {
    return driver_call([&](Context& context) {
        get_kernel(node, kernel);
        const ModuleId module = identify_kernel(kernel->func).module;
        kernel->kern = std::bit_cast<CUkernel>(kernel->func);
        kernel->ctx = handle_of(owner_of(context_of(module_device(module).value_or(context.ordinal())), module));
    });
}

// All contexts reach all memory here, so the context of a copy or a fill changes nothing.

CUresult cuGraphAddMemcpyNode(SIMT_NEW_NODE, const CUDA_MEMCPY3D* box, CUcontext /*context*/) {
    return add(node, graph, after, count, box);
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D* box) { return set(node, box); }

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec executable, CUgraphNode node, const CUDA_MEMCPY3D* box,
                                        CUcontext /*context*/) {
    return set(executable, node, box);
}

CUresult cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D* box) {
    return driver_call([&](Context& context) {
        cudaMemcpy3DParms stored{};
        call_runtime(cudaGraphMemcpyNodeGetParams, node, &stored);
        deref(box) = driver_copy(context, stored);
    });
}

CUresult cuGraphAddMemsetNode(SIMT_NEW_NODE, const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext /*context*/) {
    return add(node, graph, after, count, fill);
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec executable, CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS* fill,
                                        CUcontext /*context*/) {
    return set(executable, node, fill);
}

CUresult cuGraphAddNode_v2(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, const CUgraphEdgeData* /*edges*/,
                           size_t count, CUgraphNodeParams* any) {
    return add(node, graph, after, count, any);
}

CUresult cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams* any) { return set(node, any); }

CUresult cuGraphExecNodeSetParams(CUgraphExec executable, CUgraphNode node, CUgraphNodeParams* any) {
    return set(executable, node, any);
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle* condition, CUgraph graph, CUcontext handle,
                                        unsigned value, unsigned flags) {
    return driver_call([&](Context& context) {
        const OnDevice scope(context_of(context_or_current(context, handle)->device));
        call_runtime(cudaGraphConditionalHandleCreate, condition, graph, value, flags);
    });
}
