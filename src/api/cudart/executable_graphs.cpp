// Instantiating, updating and launching graphs.
#include "api/cudart/translate.hpp"
#include "runtime/capture.hpp"
#include "runtime/graph_update.hpp"

using namespace simt;
using namespace simt::cudart;

namespace {

constexpr std::pair<cudaGraphExecUpdateResult, UpdateResult> kUpdateResults[] = {
    {cudaGraphExecUpdateSuccess, UpdateResult::Updated},
    {cudaGraphExecUpdateErrorTopologyChanged, UpdateResult::TopologyChanged},
    {cudaGraphExecUpdateErrorNodeTypeChanged, UpdateResult::NodeTypeChanged},
    {cudaGraphExecUpdateErrorParametersChanged, UpdateResult::ParametersChanged},
    {cudaGraphExecUpdateErrorNotSupported, UpdateResult::NotSupported},
};

constexpr std::pair<cudaGraphInstantiateResult, BadGraph::Reason> kInstantiateResults[] = {
    {cudaGraphInstantiateInvalidStructure, BadGraph::Reason::Cycle},
    {cudaGraphInstantiateNodeOperationNotSupported, BadGraph::Reason::NodeNotAllowed},
    {cudaGraphInstantiateConditionalHandleUnused, BadGraph::Reason::UnusedCondition},
};

using Flags = unsigned long long;
constexpr Flags kAutoFree = cudaGraphInstantiateFlagAutoFreeOnLaunch;
constexpr Flags kUpload = cudaGraphInstantiateFlagUpload;
constexpr Flags kNodePriority = cudaGraphInstantiateFlagUseNodePriority;

void instantiate_into(Context& context, cudaGraphExec_t* executable, cudaGraph_t graph, Flags flags) {
    if ((flags & cudaGraphInstantiateFlagDeviceLaunch) != 0)
        throw Failure(Failure::Kind::Unsupported, "cudaGraphInstantiate: a kernel cannot launch a graph in simt");
    require(executable != nullptr && (flags & ~(kAutoFree | kNodePriority)) == 0);
    *executable =
        handle_of(instantiate(context, id_of(graph), {(flags & kAutoFree) != 0, (flags & kNodePriority) != 0}));
}

}  // namespace

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, Flags flags) {
    return device_call([&](Context& context) { instantiate_into(context, executable, graph, flags); });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, Flags flags) {
    return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* parameters) {
    return device_call([&](Context& context) {
        cudaGraphInstantiateParams& p = deref(parameters);
        p.result_out = cudaGraphInstantiateError;
        p.errNode_out = nullptr;
        if ((p.flags & kUpload) != 0) uncaptured_stream(context, id_of(p.uploadStream));
        try {
            instantiate_into(context, executable, graph, p.flags & ~kUpload);
        } catch (const BadGraph& bad) {
            p.result_out = to_cuda(kInstantiateResults, bad.reason);
            p.errNode_out = handle_of(bad.node);
            throw;
        }
        p.result_out = cudaGraphInstantiateSuccess;
    });
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, Flags* flags) {
    return device_call([&](Context& context) {
        const ExecutableGraph::Options options = find_executable(context, id_of(executable))->options;
        deref(flags) = (options.frees_on_launch ? kAutoFree : 0) | (options.uses_node_priority ? kNodePriority : 0);
    });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
    return device_call([&](Context& context) {
        find_executable(context, id_of(executable));
        uncaptured_stream(context, id_of(stream));
    });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
    return device_call([&](Context& context) { launch_graph(context, id_of(executable), id_of(stream)); });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* outcome) {
    return device_call([&](Context& context) {
        deref(outcome) = {cudaGraphExecUpdateError};
        const auto target = find_executable(context, id_of(executable));
        const auto [result, node, dependency] = update(context, *target, *find_graph(context, id_of(graph)));
        *outcome = {to_cuda(kUpdateResults, result), handle_of(node), handle_of(dependency)};
        require(result == UpdateResult::Updated, ErrorCode::GraphUpdateFailed);
    });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned is_enabled) {
    return device_call([&](Context& context) {
        find_executable(context, id_of(executable))->switchable_node(id_of(node)).is_enabled = is_enabled != 0;
    });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned* is_enabled) {
    return device_call([&](Context& context) {
        deref(is_enabled) =
            find_executable(context, id_of(executable))->switchable_node(id_of(node)).is_enabled ? 1 : 0;
    });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
    return device_call([&](Context& context) { destroy_executable(context, id_of(executable)); });
}
