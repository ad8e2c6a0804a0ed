// Adding nodes to graphs, and changing them there or in executable graphs.
#include "api/common/kernel_arguments.hpp"
#include "api/cudart/translate.hpp"
#include "runtime/conditionals.hpp"
#include "runtime/graph_memory.hpp"
#include "runtime/graph_update.hpp"
#include "runtime/kernels.hpp"
#include "runtime/streams.hpp"
#include "runtime/transfer.hpp"

using namespace simt;
using namespace simt::cudart;

namespace {

constexpr std::pair<cudaGraphConditionalNodeType, ConditionKind> kConditionKinds[] = {
    {cudaGraphCondTypeIf, ConditionKind::If},
    {cudaGraphCondTypeWhile, ConditionKind::While},
    {cudaGraphCondTypeSwitch, ConditionKind::Switch},
};

constexpr std::pair<cudaGraphChildGraphNodeOwnership, ChildOwnership> kOwnerships[] = {
    {cudaGraphChildGraphOwnershipClone, ChildOwnership::Clone},
    {cudaGraphChildGraphOwnershipMove, ChildOwnership::Move},
};

/// Where a node's work is going: into a new node of `graph`, or in place of that of `node`.
struct Site {
    Context& context;
    const Graph* graph = nullptr;
    const Node* node = nullptr;
};

using MakeWork = std::function<NodeWork(const Site&)>;

// One function for each way to describe a node's work. Each serves for adding a node and for both ways of changing one.

MakeWork kernel_work(const cudaKernelNodeParams* parameters) {
    return [=](const Site& site) {
        KernelCall call = kernel_call(parameters);
        api::KernelArguments arguments(site.context, call.function, call.arguments, parameters->extra);
        call.arguments = arguments.addresses();
        return site.node != nullptr ? changed_kernel_node(site.context, *site.node, call)
                                    : kernel_node(site.context, call);
    };
}

MakeWork copy_work(const cudaMemcpy3DParms* parameters) {
    return [=](const Site& site) {
        return NodeWork{.command = copy_command(site.context, copy_3d(site.context, parameters)),
                        .parameters = *parameters};
    };
}

/// For a copy that `describe(context, arguments...)` describes.
template <class... Parameters, class... Arguments>
MakeWork copy_work(Copy (*describe)(Context&, Parameters...), Arguments... arguments) {
    return [=](const Site& site) { return NodeWork{copy_command(site.context, describe(site.context, arguments...))}; };
}

MakeWork fill_work(const cudaMemsetParams* parameters) {
    return [=](const Site& site) {
        const cudaMemsetParams& p = deref(parameters);
        require((p.elementSize == 1 || p.elementSize == 2 || p.elementSize == 4) &&
                p.width <= SIZE_MAX / p.elementSize);
        const Fill request{{address_of(p.dst), p.pitch}, {p.width * p.elementSize, p.height}, p.value, p.elementSize};
        return NodeWork{fill_command(site.context, request)};
    };
}

MakeWork host_work(const cudaHostNodeParams* parameters) {
    return
        [=](const Site&) { return NodeWork{host_function_command(deref(parameters).fn, deref(parameters).userData)}; };
}

MakeWork child_work(cudaGraph_t child, cudaGraphChildGraphNodeOwnership ownership = cudaGraphChildGraphOwnershipClone) {
    return [=](const Site& site) {
        return child_graph_node(site.context, id_of(child), from_cuda(kOwnerships, ownership));
    };
}

MakeWork event_work(Command (*command)(Context&, EventId), cudaEvent_t event) {
    return [=](const Site& site) { return NodeWork{command(site.context, id_of(event))}; };
}

MakeWork allocation_work(cudaMemAllocNodeParams* parameters) {
    return [=](const Site&) {
        cudaMemAllocNodeParams& p = deref(parameters);
        require(p.accessDescs != nullptr || p.accessDescCount == 0);
        const std::vector<cudaMemAccessDesc> accesses(p.accessDescs, p.accessDescs + p.accessDescCount);
        u32 peers = 0;
        for (const cudaMemAccessDesc& access : accesses)
            peers |= u32{allows_access(access.flags)} << device_at(access.location).ordinal();
        NodeWork work = allocation_node(device_of_pool(p.poolProps), p.bytesize, peers);
        work.parameters = accesses;
        p.dptr = pointer_at(work.allocation->address());
        return work;
    };
}

MakeWork free_work(void* pointer) {
    return [=](const Site& site) { return free_node(site.context, address_of(pointer)); };
}

MakeWork conditional_work(cudaConditionalNodeParams* p) {
    return [=](const Site& site) {
        NodeWork work =
            conditional_node(site.context, deref(site.graph), p->handle, from_cuda(kConditionKinds, p->type), p->size);
        p->phGraph_out = reinterpret_cast<cudaGraph_t*>(work.condition->bodies.data());
        return work;
    };
}

MakeWork any_work(cudaGraphNodeParams* parameters) {
    return [=](const Site& site) {
        cudaGraphNodeParams& p = deref(parameters);
        switch (p.type) {
            case cudaGraphNodeTypeKernel: return kernel_work(&p.kernel)(site);
            case cudaGraphNodeTypeMemcpy: return copy_work(&p.memcpy.copyParams)(site);
            case cudaGraphNodeTypeMemset: return fill_work(&p.memset)(site);
            case cudaGraphNodeTypeHost: return host_work(&p.host)(site);
            case cudaGraphNodeTypeGraph: return child_work(p.graph.graph, p.graph.ownership)(site);
            case cudaGraphNodeTypeEmpty: return NodeWork{};
            case cudaGraphNodeTypeWaitEvent: return event_work(wait_command, p.eventWait.event)(site);
            case cudaGraphNodeTypeEventRecord: return event_work(record_command, p.eventRecord.event)(site);
            case cudaGraphNodeTypeMemAlloc: return allocation_work(&p.alloc)(site);
            case cudaGraphNodeTypeMemFree: return free_work(p.free.dptr)(site);
            case cudaGraphNodeTypeConditional: return conditional_work(&p.conditional)(site);
            case cudaGraphNodeTypeExtSemaphoreSignal:
            case cudaGraphNodeTypeExtSemaphoreWait:
                throw Failure(Failure::Kind::Unsupported, "simt has no graph nodes for external semaphores");
        }
        throw_error(ErrorCode::InvalidValue);
    };
}

cudaError_t add(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                const MakeWork& make_work, const char* function = __builtin_FUNCTION()) {
    return device_call(
        [&](Context& context) {
            require(node != nullptr);
            const auto target = find_graph(context, id_of(graph));
            *node = handle_of(add_node(context, target, ids_of(after, count), make_work({context, target.get()})));
        },
        function);
}

cudaError_t set(cudaGraphNode_t node, const MakeWork& make_work, const char* function = __builtin_FUNCTION()) {
    return device_call(
        [&](Context& context) {
            replace_work(context, id_of(node), make_work({context, nullptr, &find_node(context, id_of(node))}));
        },
        function);
}

cudaError_t set(cudaGraphExec_t executable, cudaGraphNode_t node, const MakeWork& make_work,
                const char* function = __builtin_FUNCTION()) {
    return device_call(
        [&](Context& context) {
            const auto target = find_executable(context, id_of(executable));
            update_node(*target, id_of(node), make_work({context, nullptr, &target->node(id_of(node))}));
        },
        function);
}

}  // namespace

// Defines the three functions that add a node of one type, change it, and change it in an executable graph.
#define SIMT_NEW_NODE cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count
#define SIMT_NODE_FUNCTIONS(Add, Set, ExecSet, work, ...)                                        \
    cudaError_t Add(SIMT_NEW_NODE, __VA_ARGS__) { return add(node, graph, after, count, work); } \
    cudaError_t Set(cudaGraphNode_t node, __VA_ARGS__) { return set(node, work); }               \
    cudaError_t ExecSet(cudaGraphExec_t executable, cudaGraphNode_t node, __VA_ARGS__) {         \
        return set(executable, node, work);                                                      \
    }

SIMT_NODE_FUNCTIONS(cudaGraphAddKernelNode, cudaGraphKernelNodeSetParams, cudaGraphExecKernelNodeSetParams,
                    kernel_work(parameters), const cudaKernelNodeParams* parameters)
SIMT_NODE_FUNCTIONS(cudaGraphAddMemcpyNode, cudaGraphMemcpyNodeSetParams, cudaGraphExecMemcpyNodeSetParams,
                    copy_work(parameters), const cudaMemcpy3DParms* parameters)
SIMT_NODE_FUNCTIONS(cudaGraphAddMemcpyNode1D, cudaGraphMemcpyNodeSetParams1D, cudaGraphExecMemcpyNodeSetParams1D,
                    copy_work(copy_1d, to, from, bytes, kind), void* to, const void* from, size_t bytes,
                    cudaMemcpyKind kind)
SIMT_NODE_FUNCTIONS(cudaGraphAddMemcpyNodeToSymbol, cudaGraphMemcpyNodeSetParamsToSymbol,
                    cudaGraphExecMemcpyNodeSetParamsToSymbol, copy_work(to_symbol, symbol, from, bytes, offset, kind),
                    const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind)
SIMT_NODE_FUNCTIONS(cudaGraphAddMemcpyNodeFromSymbol, cudaGraphMemcpyNodeSetParamsFromSymbol,
                    cudaGraphExecMemcpyNodeSetParamsFromSymbol, copy_work(from_symbol, to, symbol, bytes, offset, kind),
                    void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind)
SIMT_NODE_FUNCTIONS(cudaGraphAddMemsetNode, cudaGraphMemsetNodeSetParams, cudaGraphExecMemsetNodeSetParams,
                    fill_work(parameters), const cudaMemsetParams* parameters)
SIMT_NODE_FUNCTIONS(cudaGraphAddHostNode, cudaGraphHostNodeSetParams, cudaGraphExecHostNodeSetParams,
                    host_work(parameters), const cudaHostNodeParams* parameters)
SIMT_NODE_FUNCTIONS(cudaGraphAddEventRecordNode, cudaGraphEventRecordNodeSetEvent, cudaGraphExecEventRecordNodeSetEvent,
                    event_work(record_command, event), cudaEvent_t event)
SIMT_NODE_FUNCTIONS(cudaGraphAddEventWaitNode, cudaGraphEventWaitNodeSetEvent, cudaGraphExecEventWaitNodeSetEvent,
                    event_work(wait_command, event), cudaEvent_t event)

cudaError_t cudaGraphAddChildGraphNode(SIMT_NEW_NODE, cudaGraph_t child) {
    return add(node, graph, after, count, child_work(child));
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node, cudaGraph_t child) {
    return set(executable, node, child_work(child));
}

cudaError_t cudaGraphAddEmptyNode(SIMT_NEW_NODE) {
    return add(node, graph, after, count, [](const Site&) { return NodeWork{}; });
}

cudaError_t cudaGraphAddMemAllocNode(SIMT_NEW_NODE, cudaMemAllocNodeParams* parameters) {
    return add(node, graph, after, count, allocation_work(parameters));
}

cudaError_t cudaGraphAddMemFreeNode(SIMT_NEW_NODE, void* pointer) {
    return add(node, graph, after, count, free_work(pointer));
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             const cudaGraphEdgeData* /*edges*/, size_t count, cudaGraphNodeParams* parameters) {
    return add(node, graph, after, count, any_work(parameters));
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* parameters) {
    return set(node, any_work(parameters));
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                       cudaGraphNodeParams* parameters) {
    return set(executable, node, any_work(parameters));
}
