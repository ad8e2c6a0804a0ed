#include "runtime/graph.hpp"

#include <algorithm>
#include <set>

#include "runtime/context.hpp"
#include "runtime/kernels.hpp"
#include "runtime/objects.hpp"
#include "runtime/transfer.hpp"
#include "support/overloaded.hpp"

namespace simt::runtime {
namespace {

constexpr const char* kNoSuchGraph = "the graph was never created, or has been destroyed";
constexpr const char* kNoSuchNode = "the graph has no such node";

std::shared_ptr<Graph> graph_holding(Context& context, NodeId id) {
    return context.objects().graph_of_node.find(id).value_or(std::weak_ptr<Graph>()).lock();
}

/// Each node's dependencies, as positions in the graph instead of handles.
std::vector<std::vector<std::size_t>> topology_of(const Graph& graph) {
    std::map<NodeId, std::size_t> positions;
    for (const auto& [id, node] : graph.nodes) positions.emplace(id, positions.size());
    std::vector<std::vector<std::size_t>> topology;
    for (const auto& [id, node] : graph.nodes) {
        std::vector<std::size_t>& dependencies = topology.emplace_back();
        for (const NodeId earlier : node.after) dependencies.push_back(positions.at(earlier));
    }
    return topology;
}

void enqueue_graph(Context& context, backend::Stream& queue, const ExecutableGraph& graph) {
    std::shared_ptr<backend::SyncPoint>* const last_launch = graph.end_of_last_launch.get();
    if (last_launch != nullptr && *last_launch) enqueue(context, queue, {.after = {*last_launch}});
    for (const NodeId id : graph.order) {
        const auto& [work, after, is_enabled] = graph.nodes.at(id);
        if (!is_enabled) continue;
        if (work.child) enqueue_graph(context, queue, *work.child);
        if (!work.command) continue;
        check_transfer(context, *work.command);  // The memory may have been freed since the node was made.
        enqueue(work.kernel_call ? context_of(work.kernel_call->device) : context, queue, *work.command);
    }
    if (last_launch != nullptr) *last_launch = enqueue(context, queue, {backend::RecordEvent{}});
}

}  // namespace

NodeType NodeWork::type() const {
    if (!command) return child ? NodeType::ChildGraph : NodeType::Empty;
    return std::visit(Overloaded{
                          [](const backend::Launch&) { return NodeType::Kernel; },
                          [](const backend::LibraryCall&) { return NodeType::Kernel; },
                          [](const backend::WaitValue&) { return NodeType::WaitValue; },
                          [](const backend::Copy&) { return NodeType::Copy; },
                          [](const backend::Fill&) { return NodeType::Fill; },
                          [](const backend::HostCall&) { return NodeType::HostCall; },
                          [](const backend::RecordEvent&) { return NodeType::RecordEvent; },
                          [](const backend::WaitEvent&) { return NodeType::WaitEvent; },
                          [](const backend::Allocate&) { return NodeType::Allocate; },
                          [](const backend::Free&) { return NodeType::Free; },
                      },
                      command->operation);
}

void Node::replace(NodeWork other) {
    require(work.type() == other.type());
    work = std::move(other);
}

Node& Graph::node(NodeId id) {
    const auto found = nodes.find(id);
    if (found == nodes.end()) throw Misuse(ErrorCode::InvalidValue, kNoSuchNode);
    return found->second;
}

void Graph::add_dependency(NodeId from, NodeId to) {
    node(from);
    std::vector<NodeId>& after = node(to).after;
    require(from != to && std::ranges::count(after, from) == 0);
    after.push_back(from);
}

ExecutableGraph::ExecutableGraph(const Graph& graph) : Graph(graph) {
    std::map<NodeId, std::size_t> unmet_dependencies;
    std::multimap<NodeId, NodeId> successors;
    std::set<NodeId> ready;
    for (const auto& [id, each] : nodes) {
        unmet_dependencies[id] = each.after.size();
        for (const NodeId earlier : each.after) successors.emplace(earlier, id);
        if (each.after.empty()) ready.insert(id);
    }
    while (!ready.empty()) {
        order.push_back(ready.extract(ready.begin()).value());
        for (auto [edge, end] = successors.equal_range(order.back()); edge != end; ++edge) {
            if (--unmet_dependencies[edge->second] == 0) ready.insert(edge->second);
        }
    }
    if (order.size() != nodes.size()) throw Misuse(ErrorCode::InvalidValue, "the graph's dependencies form a cycle");
}

GraphId create_graph(Context& context) {
    const auto id = context.objects().new_id<GraphId>();
    context.objects().graphs.set(id, std::make_shared<Graph>());
    return id;
}

GraphId clone_graph(Context& context, GraphId original) {
    const auto source = find_graph(context, original);
    const GraphId id = create_graph(context);
    const auto clone = find_graph(context, id);
    std::map<NodeId, NodeId> clone_of;
    for (const auto& [node_id, node] : source->nodes) clone_of[node_id] = add_node(context, clone, {}, node.work);
    for (const auto& [node_id, node] : source->nodes) {
        for (const NodeId earlier : node.after) clone->node(clone_of[node_id]).after.push_back(clone_of[earlier]);
    }
    return id;
}

void destroy_graph(Context& context, GraphId id) {
    const auto graph = find_graph(context, id);
    for (const auto& [node_id, node] : graph->nodes) context.objects().graph_of_node.erase(node_id);
    context.objects().graphs.erase(id);
}

std::shared_ptr<Graph> find_graph(Context& context, GraphId id) {
    const auto graph = context.objects().graphs.find(id);
    if (!graph) throw Misuse(ErrorCode::InvalidValue, kNoSuchGraph);
    return *graph;
}

NodeId add_node(Context& context, const std::shared_ptr<Graph>& graph, std::vector<NodeId> after, NodeWork work) {
    for (const NodeId earlier : after) require(graph->nodes.contains(earlier));
    const auto id = context.objects().new_id<NodeId>();
    graph->nodes[id] = {std::move(work), std::move(after)};
    context.objects().graph_of_node.set(id, graph);
    return id;
}

void destroy_node(Context& context, NodeId id) {
    const auto graph = graph_holding(context, id);
    require(graph && graph->nodes.erase(id) > 0);
    for (auto& [other_id, other] : graph->nodes) std::erase(other.after, id);
    context.objects().graph_of_node.erase(id);
}

Node& find_node(Context& context, NodeId id) {
    const auto graph = graph_holding(context, id);
    if (!graph) throw Misuse(ErrorCode::InvalidValue, kNoSuchNode);
    return graph->node(id);
}

ExecutableId instantiate(Context& context, GraphId graph) {
    const auto executable = std::make_shared<ExecutableGraph>(*find_graph(context, graph));
    executable->end_of_last_launch = std::make_shared<std::shared_ptr<backend::SyncPoint>>();
    const auto id = context.objects().new_id<ExecutableId>();
    context.objects().executables.set(id, executable);
    return id;
}

void destroy_executable(Context& context, ExecutableId id) { require(context.objects().executables.erase(id)); }

std::shared_ptr<ExecutableGraph> find_executable(Context& context, ExecutableId id) {
    const auto executable = context.objects().executables.find(id);
    if (!executable) throw Misuse(ErrorCode::InvalidValue, kNoSuchGraph);
    return *executable;
}

void launch_graph(Context& context, ExecutableId id, StreamId stream) {
    const auto executable = find_executable(context, id);
    const Stream target = find_stream(context, stream);
    if (const auto capturing = capture_of(context, target)) {
        add_captured_node(context, *capturing, {.child = std::make_shared<const ExecutableGraph>(*executable)});
    } else {
        enqueue_graph(context, *target.queue, *executable);
    }
}

UpdateResult update(ExecutableGraph& executable, const Graph& source) {
    if (topology_of(executable) != topology_of(source)) return UpdateResult::TopologyChanged;
    const auto type_of = [](const auto& entry) { return entry.second.work.type(); };
    if (!std::ranges::equal(executable.nodes, source.nodes, {}, type_of, type_of)) return UpdateResult::NodeTypeChanged;
    auto next = source.nodes.begin();
    for (auto& [id, node] : executable.nodes) node.work = next++->second.work;
    return UpdateResult::Updated;
}

}  // namespace simt::runtime
