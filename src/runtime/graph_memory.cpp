#include "runtime/graph_memory.hpp"

#include "runtime/allocation.hpp"
#include "runtime/context.hpp"
#include "runtime/objects.hpp"

namespace simt::runtime {

GraphAllocation::GraphAllocation(Context& owner, u64 bytes, u32 peers) : owner_(owner), size_(bytes) {
    void* pointer = nullptr;
    release_finished_frees(owner);
    allocate_despite_capture(owner, MemoryKind::Device, &pointer, bytes, std::make_shared<std::atomic<u32>>(peers));
    address_ = address_of(pointer);
    owner.objects().allocation_log.remove(address_);  // It goes with its graphs, so it is no leak.
}

GraphAllocation::~GraphAllocation() {
    owner_.objects().graph_memory.erase(address_);
    const std::optional<MemoryRange> range = owner_.memory().find(address_);
    if (!range) return;  // A real GPU has been reset.
    if (last_use_) {
        owner_.pending_frees().add(*owner_.legacy_stream(), {address_, {}, last_use_});
    } else {
        release(owner_, *range, {});
    }
}

u32 GraphAllocation::device() const { return owner_.ordinal(); }

void GraphAllocation::add_node(GraphId graph, NodeType type) {
    if (type == NodeType::Allocate) {
        allocated_in_ = graph;
        return;
    }
    if (freed_in_.contains(graph) || freed_in_.contains(allocated_in_))
        throw Misuse(ErrorCode::InvalidValue, "a node frees the memory already");
    if (graph == allocated_in_ && !freed_in_.empty())
        throw Misuse(ErrorCode::InvalidValue, "another graph frees the memory, so its own graph may not");
    freed_in_.insert(graph);
}

void GraphAllocation::set_allocated(bool allocated) {
    if (allocated == is_allocated()) return;
    self_ = allocated ? shared_from_this() : nullptr;
    allocated ? owner_.graph_memory().take(size_) : owner_.graph_memory().give_back(size_);
}

void GraphAllocation::free() {
    if (!is_allocated())
        throw MemoryMisuse(bad_pointer_reason(owner_, address_, "belongs to a graph, and is not allocated now"));
    set_allocated(false);
}

NodeWork allocation_node(Context& owner, u64 bytes, u32 peers) {
    if (bytes == 0) throw Misuse(ErrorCode::InvalidValue, "a node cannot allocate 0 bytes");
    const auto allocation = std::make_shared<GraphAllocation>(owner, bytes, peers);
    owner.objects().graph_memory.set(allocation->address(), allocation);
    return {.command = Command{backend::Allocate{allocation->address(), bytes}, calling_line()},
            .allocation = allocation};
}

NodeWork free_node(Context& context, Address address) {
    const auto allocation = find_graph_allocation(context, address);
    if (!allocation)
        throw MemoryMisuse(bad_pointer_reason(context, address, "is not from a graph, so no graph can free it"));
    return {.command = Command{backend::Free{address, allocation->size()}, calling_line()}, .allocation = allocation};
}

std::shared_ptr<GraphAllocation> find_graph_allocation(Context& context, Address address) {
    return context.objects().graph_memory.find(address).value_or(std::weak_ptr<GraphAllocation>()).lock();
}

void forget_lost_graph_memory(Context& context) {
    for (const auto& [address, entry] : context.objects().graph_memory.all()) {
        const auto allocation = entry.lock();
        if (allocation && !context.memory().find(address)) allocation->set_allocated(false);
    }
}

}  // namespace simt::runtime
