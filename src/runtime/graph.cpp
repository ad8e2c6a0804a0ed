#include "runtime/graph.hpp"

#include <algorithm>
#include <set>

#include "runtime/conditionals.hpp"
#include "runtime/context.hpp"
#include "runtime/executable_graph.hpp"
#include "runtime/graph_memory.hpp"
#include "runtime/kernels.hpp"
#include "runtime/objects.hpp"
#include "support/overloaded.hpp"

namespace simt::runtime {
namespace {

constexpr const char* kNoSuchNode = "the graph has no such node";

/// Makes the handles of the graph, of its nodes and of its subgraphs valid.
void register_graph(Objects& objects, const std::shared_ptr<Graph>& graph) {
    objects.graphs.set(graph->id, graph);
    for (const auto& [id, node] : graph->nodes) {
        objects.graph_of_node.set(id, graph);
        for (const auto& subgraph : node.work.subgraphs) register_graph(objects, subgraph);
    }
}

void unregister_graph(Objects& objects, const Graph& graph) {
    graph.for_each_graph([&](const Graph& each) {
        for (const auto& [id, node] : each.nodes) objects.graph_of_node.erase(id);
        objects.graphs.erase(each.id);
    });
}

void embed_subgraphs(Objects& objects, const std::shared_ptr<Graph>& graph, const NodeWork& work) {
    for (const auto& subgraph : work.subgraphs) {
        subgraph->for_each_graph([&](const Graph& each) {
            if (&each == graph.get()) throw Misuse(ErrorCode::InvalidValue, "a graph cannot be a child of itself");
        });
        subgraph->parent = graph;
        register_graph(objects, subgraph);
    }
}

/// A copy with handles of its own, which are not yet valid.
std::shared_ptr<Graph> clone_of(Context& context, const Graph& original) {
    if (original.has_device_state())
        throw Misuse(ErrorCode::NotSupported, "CUDA cannot clone a graph that has memory nodes or conditional nodes");
    auto clone = make_graph(context);
    clone->user_objects = original.user_objects;
    for (const auto& [id, node] : original.nodes) clone->clones[id] = context.objects().new_id<NodeId>();
    for (auto [id, node] : original.nodes) {
        for (NodeId& earlier : node.after) earlier = clone->clones[earlier];
        for (auto& subgraph : node.work.subgraphs) {
            subgraph = clone_of(context, *subgraph);
            subgraph->parent = clone;
        }
        clone->nodes[clone->clones[id]] = std::move(node);
    }
    return clone;
}

void require_no_memory_nodes(const Graph& graph) {
    if (graph.contains(NodeType::Allocate) || graph.contains(NodeType::Free))
        throw Misuse(ErrorCode::NotSupported, "CUDA removes nothing from a graph that allocates or frees memory");
}

bool uses_device(const Graph& graph, u32 device) {
    bool uses = graph.device == device;
    graph.for_each_graph([&](const Graph& each) {
        for (const auto& [id, node] : each.nodes) {
            uses |= node.work.kernel_call && node.work.kernel_call->device == device;
            uses |= node.work.allocation && node.work.allocation->device() == device;
        }
    });
    return uses;
}

}  // namespace

NodeType NodeWork::type() const {
    if (condition) return NodeType::Conditional;
    if (!command) return subgraphs.empty() ? NodeType::Empty : NodeType::ChildGraph;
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
                          [](const backend::Conditional&) { return NodeType::Conditional; },
                      },
                      command->operation);
}

Node& Graph::node(NodeId node_id) {
    const auto found = nodes.find(node_id);
    if (found == nodes.end()) throw Misuse(ErrorCode::InvalidValue, kNoSuchNode);
    return found->second;
}

void Graph::add_dependency(NodeId from, NodeId to) {
    node(from);
    std::vector<NodeId>& after = node(to).after;
    require(from != to && std::ranges::count(after, from) == 0);
    after.push_back(from);
}

void Graph::remove_dependency(NodeId from, NodeId to) {
    require_no_memory_nodes(*this);
    if (std::erase(node(to).after, from) == 0) throw Misuse(ErrorCode::InvalidValue, "the graph has no such edge");
}

std::vector<NodeId> Graph::dependents_of(NodeId node_id) const {
    std::vector<NodeId> dependents;
    for (const auto& [other_id, other] : nodes) {
        if (std::ranges::count(other.after, node_id) > 0) dependents.push_back(other_id);
    }
    return dependents;
}

std::vector<NodeId> Graph::leaves() const {
    std::set<NodeId> awaited;
    for (const auto& [node_id, each] : nodes) awaited.insert(each.after.begin(), each.after.end());
    std::vector<NodeId> found;
    for (const auto& [node_id, each] : nodes) {
        if (!awaited.contains(node_id)) found.push_back(node_id);
    }
    return found;
}

std::vector<NodeId> Graph::order() const {
    std::map<NodeId, std::size_t> unmet_dependencies;
    std::multimap<NodeId, NodeId> successors;
    std::set<NodeId> ready;
    for (const auto& [node_id, each] : nodes) {
        unmet_dependencies[node_id] = each.after.size();
        for (const NodeId earlier : each.after) successors.emplace(earlier, node_id);
        if (each.after.empty()) ready.insert(node_id);
    }
    std::vector<NodeId> sorted;
    while (!ready.empty()) {
        sorted.push_back(ready.extract(ready.begin()).value());
        for (auto [edge, end] = successors.equal_range(sorted.back()); edge != end; ++edge) {
            if (--unmet_dependencies[edge->second] == 0) ready.insert(edge->second);
        }
    }
    return sorted;
}

void Graph::for_each_graph(const std::function<void(const Graph&)>& visit) const {
    visit(*this);
    for (const auto& [node_id, each] : nodes) {
        for (const auto& subgraph : each.work.subgraphs) subgraph->for_each_graph(visit);
    }
}

bool Graph::contains(NodeType type) const {
    bool found = false;
    for_each_graph([&](const Graph& graph) {
        for (const auto& [node_id, each] : graph.nodes) found |= each.work.type() == type;
    });
    return found;
}

bool Graph::has_device_state() const {
    return contains(NodeType::Allocate) || contains(NodeType::Free) || contains(NodeType::Conditional);
}

std::shared_ptr<Graph> Graph::snapshot() const {
    auto copy = std::make_shared<Graph>(*this);
    for (auto& [node_id, each] : copy->nodes) {
        for (auto& subgraph : each.work.subgraphs) subgraph = subgraph->snapshot();
    }
    return copy;
}

std::shared_ptr<Graph> make_graph(Context& context) {
    return std::make_shared<Graph>(Graph{context.objects().new_id<GraphId>(), context.ordinal()});
}

GraphId create_graph(Context& context) {
    const auto graph = make_graph(context);
    register_graph(context.objects(), graph);
    return graph->id;
}

GraphId clone_graph(Context& context, GraphId original) {
    const auto clone = clone_of(context, *find_graph(context, original));
    register_graph(context.objects(), clone);
    return clone->id;
}

void destroy_graph(Context& context, GraphId id) {
    const auto graph = find_graph(context, id);
    if (!graph->parent.expired()) throw Misuse(ErrorCode::InvalidValue, "the graph belongs to a node of another graph");
    if (is_being_captured(context, *graph)) throw Misuse(ErrorCode::IllegalState, "the graph is being captured");
    unregister_graph(context.objects(), *graph);
}

std::shared_ptr<Graph> find_graph(Context& context, GraphId id) {
    const auto graph = context.objects().graphs.find(id);
    if (!graph) throw Misuse(ErrorCode::InvalidValue, "the graph was never created, or has been destroyed");
    return *graph;
}

void destroy_graphs_of_device(Context& context) {
    Objects& objects = context.objects();
    for (const auto& [id, graph] : objects.graphs.all()) {
        if (graph->parent.expired() && uses_device(*graph, context.ordinal())) unregister_graph(objects, *graph);
    }
    for (const auto& [id, executable] : objects.executables.all()) {
        if (uses_device(*executable->graph, context.ordinal())) objects.executables.erase(id);
    }
}

NodeWork child_graph_node(Context& context, GraphId child, ChildOwnership ownership) {
    const auto graph = find_graph(context, child);
    if (ownership == ChildOwnership::Clone) return {.subgraphs = {clone_of(context, *graph)}};
    if (!graph->parent.expired()) throw Misuse(ErrorCode::InvalidValue, "the child belongs to another graph already");
    if (graph->contains(NodeType::Conditional))
        throw Misuse(ErrorCode::NotSupported, "CUDA allows no conditional nodes in a child graph");
    return {.subgraphs = {graph}};
}

NodeId add_node(Context& context, const std::shared_ptr<Graph>& graph, std::vector<NodeId> after, NodeWork work) {
    for (const NodeId earlier : after) graph->node(earlier);
    if (std::set(after.begin(), after.end()).size() < after.size())
        throw Misuse(ErrorCode::InvalidValue, "a dependency is listed twice");
    embed_subgraphs(context.objects(), graph, work);
    if (work.allocation) work.allocation->add_node(graph->id, work.type());
    if (work.condition) work.condition->has_node = true;
    const auto id = context.objects().new_id<NodeId>();
    graph->nodes[id] = {std::move(work), std::move(after)};
    context.objects().graph_of_node.set(id, graph);
    return id;
}

void replace_work(Context& context, NodeId id, NodeWork work) {
    const auto graph = graph_holding(context, id);
    NodeWork& old = graph->node(id).work;
    require(work.type() == old.type() && !old.allocation && !old.condition);
    embed_subgraphs(context.objects(), graph, work);
    for (const auto& subgraph : old.subgraphs) unregister_graph(context.objects(), *subgraph);
    old = std::move(work);
}

void destroy_node(Context& context, NodeId id) {
    const auto graph = graph_holding(context, id);
    require_no_memory_nodes(*graph);
    const NodeWork& work = graph->node(id).work;
    for (const auto& subgraph : work.subgraphs) unregister_graph(context.objects(), *subgraph);
    if (work.condition) work.condition->has_node = false;
    graph->nodes.erase(id);
    for (auto& [other_id, other] : graph->nodes) std::erase(other.after, id);
    context.objects().graph_of_node.erase(id);
}

std::shared_ptr<Graph> graph_holding(Context& context, NodeId id) {
    auto graph = context.objects().graph_of_node.find(id).value_or(std::weak_ptr<Graph>()).lock();
    if (!graph) throw Misuse(ErrorCode::InvalidValue, kNoSuchNode);
    return graph;
}

Node& find_node(Context& context, NodeId id) { return graph_holding(context, id)->node(id); }

}  // namespace simt::runtime
