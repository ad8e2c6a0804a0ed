// Graphs: commands and their dependencies, kept to be launched many times. As in CUDA, a graph is not thread-safe.
#pragma once

#include <any>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "runtime/types.hpp"

namespace simt::runtime {

struct Condition;
struct ExecutableGraph;
struct Graph;
class GraphAllocation;
struct StoredKernelCall;
class UserObject;

enum class NodeType {
    Empty,
    Kernel,
    Copy,
    Fill,
    HostCall,
    ChildGraph,
    Conditional,
    RecordEvent,
    WaitEvent,
    WaitValue,
    Allocate,
    Free,
};

/// What a node does: a command, a child graph, one of several graphs that a condition chooses from, or nothing.
struct NodeWork {
    std::optional<Command> command;
    std::shared_ptr<const StoredKernelCall> kernel_call;  ///< Set if the command is a launch.
    std::shared_ptr<GraphAllocation> allocation;          ///< Set if the command allocates or frees.
    std::vector<std::shared_ptr<Graph>> subgraphs;        ///< The child graph, or the bodies of a conditional node.
    std::shared_ptr<Condition> condition;
    std::any parameters;  ///< As the program gave them, for a front that cannot rebuild them from the command.

    NodeType type() const;
};

struct Node {
    NodeWork work;
    std::vector<NodeId> after;
    bool is_enabled = true;
    Hints hints;
};

struct Graph {
    struct References {
        std::shared_ptr<UserObject> object;
        u64 count = 0;
    };

    GraphId id{};
    u32 device = 0;
    /// Handles only ever rise, so the nodes are in the order in which they were added.
    std::map<NodeId, Node> nodes;
    std::vector<std::shared_ptr<Condition>> conditions;  ///< Those that were created for this graph.
    std::map<UserObjectId, References> user_objects;

    std::weak_ptr<Graph> parent;  ///< Set for a child graph and for the body of a conditional node.
    bool is_body = false;
    std::weak_ptr<ExecutableGraph> instance;  ///< The latest.
    std::map<NodeId, NodeId> clones;          ///< If this is a clone: its node for each node of the original.

    /// Throws a Misuse if the graph has no such node.
    Node& node(NodeId node_id);
    void add_dependency(NodeId from, NodeId to);
    void remove_dependency(NodeId from, NodeId to);
    std::vector<NodeId> dependents_of(NodeId node_id) const;
    /// The nodes on which no other depends.
    std::vector<NodeId> leaves() const;
    /// A topological order that otherwise keeps the order in which the nodes were added. It leaves out the nodes that
    /// are in or behind a cycle.
    std::vector<NodeId> order() const;

    /// Visits this graph and all that are nested in it.
    void for_each_graph(const std::function<void(const Graph&)>& visit) const;
    /// Also looks into nested graphs.
    bool contains(NodeType type) const;
    /// Whether it has memory nodes or conditional nodes. They hold device state, so CUDA lets them exist only once.
    bool has_device_state() const;
    /// A copy that keeps all handles, and does not change with the original.
    std::shared_ptr<Graph> snapshot() const;
};

// Every function that takes a handle throws a CallError if it is not a live one.

/// A graph that the program cannot reach until it becomes a node's subgraph.
std::shared_ptr<Graph> make_graph(Context& context);
GraphId create_graph(Context& context);
GraphId clone_graph(Context& context, GraphId original);
void destroy_graph(Context& context, GraphId id);
std::shared_ptr<Graph> find_graph(Context& context, GraphId id);
/// Destroys the graphs and executable graphs that were made on the device, or that hold its kernels or memory.
void destroy_graphs_of_device(Context& context);

/// Whether a child graph node takes a clone of the program's graph, or the graph itself.
enum class ChildOwnership { Clone, Move };
NodeWork child_graph_node(Context& context, GraphId child, ChildOwnership ownership);

/// Throws a CallError unless `after` has only nodes of the graph, each once.
NodeId add_node(Context& context, const std::shared_ptr<Graph>& graph, std::vector<NodeId> after, NodeWork work);
/// Throws a CallError if that would change the node's type, or its device state.
void replace_work(Context& context, NodeId id, NodeWork work);
void destroy_node(Context& context, NodeId id);
/// The graph that the node was added to.
std::shared_ptr<Graph> graph_holding(Context& context, NodeId id);
Node& find_node(Context& context, NodeId id);

}  // namespace simt::runtime
