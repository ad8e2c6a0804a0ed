// Building, describing, instantiating and launching graphs.
#include "api/cudart/translate.hpp"
#include "runtime/kernels.hpp"
#include "runtime/pools.hpp"
#include "runtime/streams.hpp"
#include "runtime/transfer.hpp"

using namespace simt;
using namespace simt::cudart;

namespace {

constexpr std::pair<cudaGraphNodeType, NodeType> kNodeTypes[] = {
    {cudaGraphNodeTypeEmpty, NodeType::Empty},
    {cudaGraphNodeTypeKernel, NodeType::Kernel},
    {cudaGraphNodeTypeMemcpy, NodeType::Copy},
    {cudaGraphNodeTypeMemset, NodeType::Fill},
    {cudaGraphNodeTypeHost, NodeType::HostCall},
    {cudaGraphNodeTypeGraph, NodeType::ChildGraph},
    {cudaGraphNodeTypeEventRecord, NodeType::RecordEvent},
    {cudaGraphNodeTypeWaitEvent, NodeType::WaitEvent},
    {cudaGraphNodeTypeMemAlloc, NodeType::Allocate},
    {cudaGraphNodeTypeMemFree, NodeType::Free},
};

constexpr std::pair<cudaGraphExecUpdateResult, UpdateResult> kUpdateResults[] = {
    {cudaGraphExecUpdateSuccess, UpdateResult::Updated},
    {cudaGraphExecUpdateErrorTopologyChanged, UpdateResult::TopologyChanged},
    {cudaGraphExecUpdateErrorNodeTypeChanged, UpdateResult::NodeTypeChanged},
};

/// The arguments with which every cudaGraphAdd...Node function begins.
struct NewNode {
    cudaGraphNode_t* node;
    cudaGraph_t graph;
    const cudaGraphNode_t* after;
    size_t count;
};

void add_to_graph(Context& context, const NewNode& place, NodeWork work) {
    std::vector<NodeId> after(place.count);
    for (size_t i = 0; i < place.count; ++i) after[i] = id_of(place.after[i]);
    const auto graph = find_graph(context, id_of(place.graph));
    *place.node = handle_of(add_node(context, graph, std::move(after), std::move(work)));
}

/// `make_work` returns a NodeWork or a Command.
template <class MakeWork>
cudaError_t add(const NewNode& place, MakeWork make_work, const char* function = __builtin_FUNCTION()) {
    return device_call(
        [&](Context& context) {
            require(place.node != nullptr && (place.after != nullptr || place.count == 0));
            add_to_graph(context, place, NodeWork{make_work(context)});
        },
        function);
}

Node& node_in(Context& context, cudaGraphExec_t executable, cudaGraphNode_t node) {
    return find_executable(context, id_of(executable))->node(id_of(node));
}

/// With no `out`, `count` receives the length of the list. Otherwise it is the capacity, and receives how much is used.
void copy_out(const std::vector<NodeId>& nodes, cudaGraphNode_t* out, size_t& count) {
    if (out != nullptr) {
        for (size_t i = 0; i < count; ++i) out[i] = i < nodes.size() ? handle_of(nodes[i]) : nullptr;
    }
    count = out == nullptr ? nodes.size() : std::min(count, nodes.size());
}

Command memset_command(Context& context, const cudaMemsetParams* parameters) {
    const cudaMemsetParams& p = deref(parameters);
    require(p.elementSize == 1 || p.elementSize == 2 || p.elementSize == 4);
    return fill_command(context,
                        {{address_of(p.dst), p.pitch}, {p.width * p.elementSize, p.height}, p.value, p.elementSize});
}

Command host_command(const cudaHostNodeParams* parameters) {
    return host_function_command(deref(parameters).fn, deref(parameters).userData);
}

}  // namespace

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
    return device_call([&](Context& context) {
        require(flags == 0 && graph != nullptr);
        *graph = handle_of(create_graph(context));
    });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
    return device_call([&](Context& context) {
        require(clone != nullptr);
        *clone = handle_of(clone_graph(context, id_of(graph)));
    });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    return device_call([&](Context& context) { destroy_graph(context, id_of(graph)); });
}

#define SIMT_NEW_NODE cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count

cudaError_t cudaGraphAddKernelNode(SIMT_NEW_NODE, const cudaKernelNodeParams* parameters) {
    return add({node, graph, after, count},
               [&](Context& context) { return kernel_node(context, kernel_call(parameters)); });
}

cudaError_t cudaGraphAddMemcpyNode(SIMT_NEW_NODE, const cudaMemcpy3DParms* parameters) {
    return add({node, graph, after, count},
               [&](Context& context) { return copy_command(context, copy_3d(context, parameters)); });
}

cudaError_t cudaGraphAddMemcpyNode1D(SIMT_NEW_NODE, void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
    return add({node, graph, after, count},
               [&](Context& context) { return copy_command(context, copy_1d(context, to, from, bytes, kind)); });
}

cudaError_t cudaGraphAddMemsetNode(SIMT_NEW_NODE, const cudaMemsetParams* parameters) {
    return add({node, graph, after, count}, [&](Context& context) { return memset_command(context, parameters); });
}

cudaError_t cudaGraphAddHostNode(SIMT_NEW_NODE, const cudaHostNodeParams* parameters) {
    return add({node, graph, after, count}, [&](Context&) { return host_command(parameters); });
}

cudaError_t cudaGraphAddChildGraphNode(SIMT_NEW_NODE, cudaGraph_t child) {
    return add({node, graph, after, count}, [&](Context& context) {
        return NodeWork{.child = std::make_shared<const ExecutableGraph>(*find_graph(context, id_of(child)))};
    });
}

cudaError_t cudaGraphAddEmptyNode(SIMT_NEW_NODE) {
    return add({node, graph, after, count}, [](Context&) { return NodeWork{}; });
}

cudaError_t cudaGraphAddEventRecordNode(SIMT_NEW_NODE, cudaEvent_t event) {
    return add({node, graph, after, count}, [&](Context& context) { return record_command(context, id_of(event)); });
}

cudaError_t cudaGraphAddEventWaitNode(SIMT_NEW_NODE, cudaEvent_t event) {
    return add({node, graph, after, count}, [&](Context& context) { return wait_command(context, id_of(event)); });
}

cudaError_t cudaGraphAddMemAllocNode(SIMT_NEW_NODE, cudaMemAllocNodeParams* parameters) {
    return add({node, graph, after, count}, [&](Context&) {
        Context& owner = context_of(deref(parameters).poolProps.location.id);
        Command command = graph_allocation_command(owner, parameters->bytesize);
        parameters->dptr = pointer_at(command.as<backend::Allocate>()->address);
        return command;
    });
}

cudaError_t cudaGraphAddMemFreeNode(SIMT_NEW_NODE, void* pointer) {
    return add({node, graph, after, count},
               [&](Context& context) { return graph_free_command(context, address_of(pointer)); });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
    return device_call([&](Context& context) { destroy_node(context, id_of(node)); });
}

// The edges' data is ignored, since CUDA allows even a programmatic edge to wait for the whole of the earlier node.
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData* /*edges*/, size_t count) {
    return device_call([&](Context& context) {
        const auto target = find_graph(context, id_of(graph));
        require(count == 0 || (from != nullptr && to != nullptr));
        for (size_t i = 0; i < count; ++i) target->add_dependency(id_of(from[i]), id_of(to[i]));
    });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
    return device_call([&](Context& context) {
        std::vector<NodeId> all;
        for (const auto& [id, node] : find_graph(context, id_of(graph))->nodes) all.push_back(id);
        copy_out(all, nodes, deref(count));
    });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
    return device_call([&](Context& context) {
        std::vector<NodeId> roots;
        for (const auto& [id, node] : find_graph(context, id_of(graph))->nodes) {
            if (node.after.empty()) roots.push_back(id);
        }
        copy_out(roots, nodes, deref(count));
    });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, cudaGraphEdgeData* edges,
                              size_t* count) {
    return device_call([&](Context& context) {
        require((from == nullptr) == (to == nullptr));
        std::vector<NodeId> earlier;
        std::vector<NodeId> later;
        for (const auto& [id, node] : find_graph(context, id_of(graph))->nodes) {
            earlier.insert(earlier.end(), node.after.begin(), node.after.end());
            later.resize(earlier.size(), id);
        }
        size_t capacity = deref(count);
        if (edges != nullptr && from != nullptr) std::fill_n(edges, capacity, cudaGraphEdgeData{});
        copy_out(earlier, from, capacity);
        copy_out(later, to, *count);
    });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
    return device_call(
        [&](Context& context) { deref(type) = to_cuda(kNodeTypes, find_node(context, id_of(node)).work.type()); });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* parameters) {
    return device_call([&](Context& context) {
        const KernelCall& call = deref(find_node(context, id_of(node)).work.kernel_call.get()).call;
        const auto dim3_of = [](Dim3 size) { return dim3(size.x, size.y, size.z); };
        deref(parameters) = {const_cast<void*>(call.function), dim3_of(call.shape.grid), dim3_of(call.shape.block),
                             static_cast<unsigned>(call.shape.dynamic_shared_bytes), call.arguments};
    });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* parameters) {
    return device_call([&](Context& context) {
        Node& target = find_node(context, id_of(node));
        set_kernel_node(context, target, kernel_call(parameters));
    });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
    return device_call([&](Context& context) {
        if ((flags & cudaGraphInstantiateFlagDeviceLaunch) != 0)
            throw Failure(Failure::Kind::Unsupported, "cudaGraphInstantiate: a kernel cannot launch a graph in simt");
        require(executable != nullptr);
        *executable = handle_of(instantiate(context, id_of(graph)));
    });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
    return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
    return device_call([&](Context& context) {
        find_executable(context, id_of(executable));
        find_stream(context, id_of(stream));
    });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
    return device_call([&](Context& context) { launch_graph(context, id_of(executable), id_of(stream)); });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* outcome) {
    return device_call([&](Context& context) {
        const auto target = find_executable(context, id_of(executable));
        const auto source = find_graph(context, id_of(graph));
        require(outcome != nullptr);
        *outcome = {to_cuda(kUpdateResults, update(*target, *source))};
        require(outcome->result == cudaGraphExecUpdateSuccess, ErrorCode::GraphUpdateFailed);
    });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* parameters) {
    return device_call([&](Context& context) {
        Node& target = node_in(context, executable, node);
        set_kernel_node(context, target, kernel_call(parameters));
    });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* parameters) {
    return device_call([&](Context& context) {
        node_in(context, executable, node).replace({copy_command(context, copy_3d(context, parameters))});
    });
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemsetParams* parameters) {
    return device_call(
        [&](Context& context) { node_in(context, executable, node).replace({memset_command(context, parameters)}); });
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const cudaHostNodeParams* parameters) {
    return device_call(
        [&](Context& context) { node_in(context, executable, node).replace({host_command(parameters)}); });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned is_enabled) {
    return device_call([&](Context& context) { node_in(context, executable, node).is_enabled = is_enabled != 0; });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
    return device_call([&](Context& context) { destroy_executable(context, id_of(executable)); });
}
