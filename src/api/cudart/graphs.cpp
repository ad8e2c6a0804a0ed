// Building, describing, instantiating and launching graphs.
#include <algorithm>

#include "api/cudart/works.hpp"
#include "runtime/addresses.hpp"
#include "runtime/capture.hpp"
#include "runtime/entry.hpp"

using namespace simt;
using namespace simt::runtime;

namespace {

using Nodes = std::vector<cudaGraphNode_t>;

template <class Handle>
std::shared_ptr<Graph> graph_in(const SharedMap<Handle, std::shared_ptr<Graph>>& graphs, Handle handle) {
    const auto graph = graphs.find(handle);
    if (!graph) throw Misuse(cudaErrorInvalidValue, "the graph was never created, or has been destroyed");
    return *graph;
}

std::shared_ptr<Graph> graph_of(Context& context, cudaGraph_t handle) {
    return graph_in(context.state().graphs, handle);
}

Graph::Node& node_in(const std::shared_ptr<Graph>& graph, cudaGraphNode_t handle) {
    if (!graph || !graph->nodes.contains(handle)) throw Misuse(cudaErrorInvalidValue, "the graph has no such node");
    return graph->nodes.at(handle);
}

std::shared_ptr<Graph> owner_of(Context& context, cudaGraphNode_t handle) {
    return context.state().graphs_of_nodes.find(handle).value_or(std::weak_ptr<Graph>()).lock();
}

void replace(Graph::Node& node, Work work) {
    require(node.work.type == work.type);
    node.work = std::move(work);
}

void set_parameters(Context& context, Graph::Node& node, const cudaKernelNodeParams* parameters) {
    replace(node, kernel_work(context, parameters, node.work.attributes));
}

template <class MakeWork>
cudaError_t add(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                MakeWork make_work, const char* function = __builtin_FUNCTION()) {
    return device_call(
        [&](Context& context) {
            require(node != nullptr && (after != nullptr || count == 0));
            *node = add_node(context, graph_of(context, graph), {after, after + count}, make_work(context));
        },
        function);
}

template <class MakeWork>
cudaError_t update(cudaGraphExec_t executable, cudaGraphNode_t node, MakeWork make_work,
                   const char* function = __builtin_FUNCTION()) {
    return device_call(
        [&](Context& context) {
            replace(node_in(graph_in(context.state().executables, executable), node), make_work(context));
        },
        function);
}

/// With no `out`, `count` gets the length of the list. Otherwise it is the room, and gets how much was used.
void give(const Nodes& nodes, cudaGraphNode_t* out, size_t& count) {
    if (out != nullptr) std::fill_n(out, count, nullptr);
    count = out == nullptr ? nodes.size() : std::min(count, nodes.size());
    if (out != nullptr) std::copy_n(nodes.begin(), count, out);
}

Work memset_work(Context& context, const cudaMemsetParams* parameters) {
    const cudaMemsetParams& p = result(parameters);
    require(p.elementSize == 1 || p.elementSize == 2 || p.elementSize == 4);
    return fill_work(context, {address_of(p.dst), p.pitch}, p.value, p.elementSize,
                     {p.width * p.elementSize, p.height});
}

/// Each node's dependencies, by their places in the graph.
std::vector<std::vector<std::ptrdiff_t>> topology_of(const Graph& graph) {
    std::map<cudaGraphNode_t, std::ptrdiff_t> places;
    for (const auto& [handle, node] : graph.nodes) places.emplace(handle, std::ssize(places));
    std::vector<std::vector<std::ptrdiff_t>> topology;
    for (const auto& [handle, node] : graph.nodes) {
        std::ranges::transform(node.after, std::back_inserter(topology.emplace_back()),
                               [&](auto each) { return places.at(each); });
    }
    return topology;
}

}  // namespace

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
    return device_call([&](Context& context) {
        require_flags(flags, 0);
        context.state().graphs.set(result(graph) = static_cast<cudaGraph_t>(context.new_handle()),
                                   std::make_shared<Graph>());
    });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
    return device_call([&](Context& context) {
        const auto original = graph_of(context, graph);
        const auto copy = std::make_shared<Graph>();
        std::map<cudaGraphNode_t, cudaGraphNode_t> twins;
        for (const auto& [handle, node] : original->nodes) twins[handle] = add_node(context, copy, {}, node.work);
        for (const auto& [handle, node] : original->nodes) {
            for (cudaGraphNode_t earlier : node.after) copy->nodes[twins[handle]].after.push_back(twins[earlier]);
        }
        context.state().graphs.set(result(clone) = static_cast<cudaGraph_t>(context.new_handle()), copy);
    });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    return device_call([&](Context& context) {
        const auto doomed = graph_of(context, graph);
        for (const auto& [handle, node] : doomed->nodes) context.state().graphs_of_nodes.erase(handle);
        context.state().graphs.erase(graph);
    });
}

#define SIMT_NEW_NODE cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count

cudaError_t cudaGraphAddKernelNode(SIMT_NEW_NODE, const cudaKernelNodeParams* parameters) {
    return add(node, graph, after, count, [&](Context& context) { return kernel_work(context, parameters); });
}

cudaError_t cudaGraphAddMemcpyNode(SIMT_NEW_NODE, const cudaMemcpy3DParms* parameters) {
    return add(node, graph, after, count,
               [&](Context& context) { return copy_work(context, copy_3d(context, parameters)); });
}

cudaError_t cudaGraphAddMemcpyNode1D(SIMT_NEW_NODE, void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
    return add(node, graph, after, count, [&](Context& context) {
        return copy_work(context, {{address_of(to)}, {address_of(from)}, {bytes}, kind});
    });
}

cudaError_t cudaGraphAddMemsetNode(SIMT_NEW_NODE, const cudaMemsetParams* parameters) {
    return add(node, graph, after, count, [&](Context& context) { return memset_work(context, parameters); });
}

cudaError_t cudaGraphAddHostNode(SIMT_NEW_NODE, const cudaHostNodeParams* parameters) {
    return add(node, graph, after, count,
               [&](Context&) { return host_work(result(parameters).fn, result(parameters).userData); });
}

cudaError_t cudaGraphAddChildGraphNode(SIMT_NEW_NODE, cudaGraph_t child) {
    return add(node, graph, after, count, [&](Context& context) { return graph_of(context, child)->as_work(); });
}

cudaError_t cudaGraphAddEmptyNode(SIMT_NEW_NODE) {
    return add(node, graph, after, count, [](Context&) { return Work{}; });
}

cudaError_t cudaGraphAddEventRecordNode(SIMT_NEW_NODE, cudaEvent_t event) {
    return add(node, graph, after, count, [&](Context& context) { return record_work(context, event); });
}

cudaError_t cudaGraphAddEventWaitNode(SIMT_NEW_NODE, cudaEvent_t event) {
    return add(node, graph, after, count, [&](Context& context) { return wait_work(context, event); });
}

cudaError_t cudaGraphAddMemAllocNode(SIMT_NEW_NODE, cudaMemAllocNodeParams* parameters) {
    return add(node, graph, after, count, [&](Context& context) {
        Context& owner = Process::get().context(result(parameters).poolProps.location.id);
        parameters->dptr = allocate_for_graph(owner, parameters->bytesize);
        context.check();
        return Work{cudaGraphNodeTypeMemAlloc};
    });
}

cudaError_t cudaGraphAddMemFreeNode(SIMT_NEW_NODE, void* pointer) {
    return add(node, graph, after, count, [&](Context& context) {
        require(context.state().graph_memory.find(address_of(pointer)).has_value());
        return Work{cudaGraphNodeTypeMemFree};
    });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
    return device_call([&](Context& context) {
        const auto graph = owner_of(context, node);
        require(graph && graph->nodes.erase(node) > 0);
        for (auto& [handle, other] : graph->nodes) std::erase(other.after, node);
        context.state().graphs_of_nodes.erase(node);
    });
}

// A programmatic edge may also wait for the whole of the node before it.
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData* /*edges*/, size_t count) {
    return device_call([&](Context& context) {
        const auto target = graph_of(context, graph);
        require(count == 0 || (from != nullptr && to != nullptr));
        for (size_t i = 0; i < count; ++i) {
            node_in(target, from[i]);
            Nodes& after = node_in(target, to[i]).after;
            require(from[i] != to[i] && std::ranges::count(after, from[i]) == 0);
            after.push_back(from[i]);
        }
    });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
    return device_call([&](Context& context) {
        Nodes all;
        for (const auto& [handle, node] : graph_of(context, graph)->nodes) all.push_back(handle);
        give(all, nodes, result(count));
    });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
    return device_call([&](Context& context) {
        Nodes roots;
        for (const auto& [handle, node] : graph_of(context, graph)->nodes) {
            if (node.after.empty()) roots.push_back(handle);
        }
        give(roots, nodes, result(count));
    });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, cudaGraphEdgeData* edges,
                              size_t* count) {
    return device_call([&](Context& context) {
        require((from == nullptr) == (to == nullptr));
        Nodes earlier;
        Nodes later;
        for (const auto& [handle, node] : graph_of(context, graph)->nodes) {
            earlier.insert(earlier.end(), node.after.begin(), node.after.end());
            later.resize(earlier.size(), handle);
        }
        size_t room = result(count);
        if (edges != nullptr && from != nullptr) std::fill_n(edges, room, cudaGraphEdgeData{});
        give(earlier, from, room);
        give(later, to, *count);
    });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
    return device_call([&](Context& context) { result(type) = node_in(owner_of(context, node), node).work.type; });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* parameters) {
    return device_call([&](Context& context) {
        result(parameters) = result(node_in(owner_of(context, node), node).work.kernel.get());
    });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* parameters) {
    return device_call(
        [&](Context& context) { set_parameters(context, node_in(owner_of(context, node), node), parameters); });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
    return device_call([&](Context& context) {
        if ((flags & cudaGraphInstantiateFlagDeviceLaunch) != 0)
            throw Failure(Failure::Kind::Unsupported, "cudaGraphInstantiate: a kernel cannot launch a graph in simt");
        const auto copy = std::make_shared<Graph>(*graph_of(context, graph));
        copy->order();
        copy->latest_launch = std::make_shared<std::shared_ptr<backend::Marker>>();
        context.state().executables.set(result(executable) = static_cast<cudaGraphExec_t>(context.new_handle()), copy);
    });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
    return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
    return device_call([&](Context& context) {
        graph_in(context.state().executables, executable);
        context.stream(stream);
    });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
    return device_call([&](Context& context) {
        const auto graph = graph_in(context.state().executables, executable);
        submit(context, stream,
               {cudaGraphNodeTypeGraph,
                [nodes = graph->as_work(), latest = graph->latest_launch](Context& runner, backend::Stream& queue) {
                    if (*latest) runner.backend().wait_for(queue, *latest);
                    nodes.queue(runner, queue);
                    *latest = runner.backend().mark(queue);
                }});
    });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* outcome) {
    return device_call([&](Context& context) {
        const auto old = graph_in(context.state().executables, executable);
        const auto fresh = graph_of(context, graph);
        result(outcome) = {cudaGraphExecUpdateErrorTopologyChanged};
        require(topology_of(*old) == topology_of(*fresh), cudaErrorGraphExecUpdateFailure);
        const auto type_of = [](const auto& entry) { return entry.second.work.type; };
        outcome->result = cudaGraphExecUpdateErrorNodeTypeChanged;
        require(std::ranges::equal(old->nodes, fresh->nodes, {}, type_of, type_of), cudaErrorGraphExecUpdateFailure);
        auto next = fresh->nodes.begin();
        for (auto& [handle, node] : old->nodes) node.work = next++->second.work;
        outcome->result = cudaGraphExecUpdateSuccess;
    });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* parameters) {
    return device_call([&](Context& context) {
        set_parameters(context, node_in(graph_in(context.state().executables, executable), node), parameters);
    });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* parameters) {
    return update(executable, node, [&](Context& context) { return copy_work(context, copy_3d(context, parameters)); });
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemsetParams* parameters) {
    return update(executable, node, [&](Context& context) { return memset_work(context, parameters); });
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const cudaHostNodeParams* parameters) {
    return update(executable, node,
                  [&](Context&) { return host_work(result(parameters).fn, result(parameters).userData); });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned is_enabled) {
    return device_call([&](Context& context) {
        node_in(graph_in(context.state().executables, executable), node).is_enabled = is_enabled != 0;
    });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
    return device_call([&](Context& context) { require(context.state().executables.erase(executable)); });
}
