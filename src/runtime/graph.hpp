// Graphs: commands and their dependencies, kept to be launched many times. As in CUDA, a graph is not thread-safe.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "runtime/types.hpp"

namespace simt::runtime {

struct ExecutableGraph;
struct StoredKernelCall;

enum class NodeType {
    Empty,
    Kernel,
    Copy,
    Fill,
    HostCall,
    ChildGraph,
    RecordEvent,
    WaitEvent,
    WaitValue,
    Allocate,
    Free
};

/// What a node does: a command, a child graph or nothing.
struct NodeWork {
    std::optional<Command> command;
    std::shared_ptr<const StoredKernelCall> kernel_call;  ///< Set if the command is a launch.
    std::shared_ptr<const ExecutableGraph> child;

    NodeType type() const;
};

struct Node {
    NodeWork work;
    std::vector<NodeId> after;
    bool is_enabled = true;

    /// Throws a CallError if that would change the node's type.
    void replace(NodeWork other);
};

struct Graph {
    /// Handles only ever rise, so the nodes are in the order in which they were added.
    std::map<NodeId, Node> nodes;

    /// Throws a Misuse if the graph has no such node.
    Node& node(NodeId id);
    void add_dependency(NodeId from, NodeId to);
};

/// A snapshot of a graph that is ready to launch. Its nodes run one after another, which is an order that CUDA allows.
struct ExecutableGraph : Graph {
    /// Throws a Misuse if the graph has a cycle.
    explicit ExecutableGraph(const Graph& graph);

    /// A topological order that otherwise keeps the order in which the nodes were added.
    std::vector<NodeId> order;
    /// Launches of one executable graph never overlap, so each waits for the end of the one before. A copy that was
    /// captured into another graph shares this. It is null for a plain child graph.
    std::shared_ptr<std::shared_ptr<backend::SyncPoint>> end_of_last_launch;
};

// Every function that takes a handle throws a CallError if it is not a live one.

GraphId create_graph(Context& context);
GraphId clone_graph(Context& context, GraphId original);
void destroy_graph(Context& context, GraphId id);
std::shared_ptr<Graph> find_graph(Context& context, GraphId id);

/// Throws a CallError unless all of `after` are in the graph.
NodeId add_node(Context& context, const std::shared_ptr<Graph>& graph, std::vector<NodeId> after, NodeWork work);
void destroy_node(Context& context, NodeId id);
/// The node in the graph that it was added to.
Node& find_node(Context& context, NodeId id);

ExecutableId instantiate(Context& context, GraphId graph);
void destroy_executable(Context& context, ExecutableId id);
std::shared_ptr<ExecutableGraph> find_executable(Context& context, ExecutableId id);
void launch_graph(Context& context, ExecutableId id, StreamId stream);

enum class UpdateResult { Updated, TopologyChanged, NodeTypeChanged };

/// Gives each node the work of the node at the same position in `source`. Changes nothing unless the two match.
UpdateResult update(ExecutableGraph& executable, const Graph& source);

}  // namespace simt::runtime
