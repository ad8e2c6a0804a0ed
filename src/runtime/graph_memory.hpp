// The memory that graphs allocate. It has a fixed address, so it is set aside from when its node is made until no graph
// refers to it and the program has freed it. In between, launches and frees only change whether it counts as allocated.
#pragma once

#include <set>

#include "runtime/graph.hpp"

namespace simt::runtime {

class GraphAllocation : public std::enable_shared_from_this<GraphAllocation> {
public:
    /// `peers` has a bit for each other device that may use the memory.
    GraphAllocation(Context& owner, u64 bytes, u32 peers);
    GraphAllocation(const GraphAllocation&) = delete;
    GraphAllocation& operator=(const GraphAllocation&) = delete;
    ~GraphAllocation();

    Address address() const { return address_; }
    u64 size() const { return size_; }
    u32 device() const;

    /// Notes a node that allocates or frees the memory. Throws a Misuse if CUDA allows the graph no such node.
    void add_node(GraphId graph, NodeType type);

    // The state follows the order of the program's calls, and not the progress of the device.
    bool is_allocated() const { return self_ != nullptr; }
    /// The caller must hold a pointer to this object.
    void set_allocated(bool allocated);
    /// Frees it for cudaFree or cudaFreeAsync. Throws a Misuse unless it is allocated.
    void free();
    /// The memory is not released before this point.
    void use_until(std::shared_ptr<backend::SyncPoint> point) { last_use_ = std::move(point); }

private:
    Context& owner_;
    const u64 size_;
    Address address_ = 0;
    GraphId allocated_in_{};
    std::set<GraphId> freed_in_;
    std::shared_ptr<GraphAllocation> self_;  ///< Memory that is allocated outlives its graphs.
    std::shared_ptr<backend::SyncPoint> last_use_;
};

NodeWork allocation_node(Context& owner, u64 bytes, u32 peers);
/// Throws a Misuse unless a graph node allocates the memory.
NodeWork free_node(Context& context, Address address);
/// Null unless a graph's allocation starts at `address`.
std::shared_ptr<GraphAllocation> find_graph_allocation(Context& context, Address address);
/// Call this after a reset, which frees the memory of graphs on a real GPU.
void forget_lost_graph_memory(Context& context);

}  // namespace simt::runtime
