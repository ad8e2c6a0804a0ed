#include "runtime/pools.hpp"

#include "runtime/allocation.hpp"
#include "runtime/context.hpp"
#include "runtime/graph_memory.hpp"
#include "runtime/objects.hpp"

namespace simt::runtime {

void Pool::set_access(u32 user, bool is_allowed) {
    if (user == device && !is_allowed)
        throw Misuse(ErrorCode::InvalidDevice, "a pool is always open to its own device");
    is_allowed ? * peers |= u32{1} << user : * peers &= ~(u32{1} << user);
}

PoolId create_pool(Context& context, u64 max_bytes) {
    const auto id = context.objects().new_id<PoolId>();
    const auto pool = std::make_shared<Pool>();
    pool->device = context.ordinal();
    pool->max_bytes = align_up(max_bytes, MemoryUsage::kPieceBytes);
    context.objects().pools.set(id, pool);
    return id;
}

void destroy_pool(Context& context, PoolId id) {
    Context& owner = context_of(find_pool(context, id)->device);
    require(id != owner.default_pool());
    if (owner.settings().pool == id) owner.settings().pool = owner.default_pool();
    context.objects().pools.erase(id);
}

std::shared_ptr<Pool> find_pool(Context& context, PoolId id) {
    const auto pool = context.objects().pools.find(id);
    if (!pool) throw Misuse(ErrorCode::InvalidValue, "the memory pool was never created, or has been destroyed");
    return *pool;
}

std::optional<PoolId> pool_of(Context& context, Address address) {
    const auto allocation = context.objects().pool_allocations.find(address);
    if (!allocation) return std::nullopt;
    for (const auto& [id, pool] : context.objects().pools.all()) {
        if (pool == allocation->pool) return id;
    }
    return std::nullopt;
}

void set_current_pool(Context& context, int device, PoolId id) {
    require(s64{find_pool(context, id)->device} == device);
    context_of(device).settings().pool = id;
}

void trim_pool(Context& context, PoolId id, u64 bytes_to_keep) {
    require_capture_mode_allows(context);
    find_pool(context, id)->usage.trim(bytes_to_keep);
}

void trim_pools(Context& context) {
    for (const auto& [id, pool] : context.objects().pools.all()) {
        if (pool->device == context.ordinal()) pool->usage.trim(pool->release_threshold);
    }
}

void allocate_async(Context& context, std::optional<PoolId> pool_id, void** pointer, u64 bytes, StreamId stream) {
    const Stream target = find_stream(context, stream);
    const std::shared_ptr<Pool> pool = find_pool(context, pool_id.value_or(context_of(target.device).settings().pool));
    Context& owner = context_of(pool->device);
    require(pointer != nullptr);
    *pointer = nullptr;
    if (bytes == 0) return;
    if (const auto capturing = capture_of(context, target)) {
        NodeWork work = allocation_node(owner, bytes, *pool->peers);
        *pointer = pointer_at(work.allocation->address());
        return add_captured_node(context, *capturing, std::move(work));
    }
    require_capture_mode_allows(context);
    const u64 used = pool->usage.get(MemoryUsage::Figure::Used);
    if (pool->max_bytes != 0 && bytes > pool->max_bytes - std::min(pool->max_bytes, used))
        throw Misuse(ErrorCode::OutOfMemory, "the pool would grow past its maxSize");
    release_finished_frees(owner);
    allocate_despite_capture(owner, MemoryKind::Device, pointer, bytes, pool->peers);
    pool->usage.take(bytes);
    context.objects().pool_allocations.set(address_of(*pointer), {pool, bytes});
    enqueue(context, *target.queue, {backend::Allocate{address_of(*pointer), bytes}, calling_line()});
}

void free_async(Context& context, Address address, StreamId stream) {
    const Stream target = find_stream(context, stream);
    if (const auto capturing = capture_of(context, target))
        return add_captured_node(context, *capturing, free_node(context, address));
    require_capture_mode_allows(context);
    const MemoryRange range = range_to_free(context, address, MemoryKind::Device);
    if (range.kind == MemoryKind::Managed) throw Misuse(ErrorCode::NotSupported, "managed memory needs cudaFree");
    const auto of_graph = find_graph_allocation(context, address);
    if (of_graph) of_graph->free();
    const HostLine line = HostLine::capture();
    enqueue(context, *target.queue, {backend::Free{address, range.size}, line});
    const auto point = enqueue(context, *target.queue, {backend::RecordEvent{}, line});
    if (of_graph) return of_graph->use_until(point);
    if (!context.pending_frees().add(*target.queue, {address, line, point}))
        throw MemoryMisuse(bad_pointer_reason(context, address, "is being freed already"));
    context.objects().allocation_log.remove(address);
    return_to_pool(context, address);
    release_finished_frees(context);
}

void return_to_pool(Context& context, Address address) {
    auto& allocations = context.objects().pool_allocations;
    const std::optional<PoolAllocation> allocation = allocations.find(address);
    if (allocation && allocations.erase(address)) allocation->pool->usage.give_back(allocation->bytes);
}

void forget_lost_pool_memory(Context& context) {
    for (const auto& [address, allocation] : context.objects().pool_allocations.all()) {
        if (!context.memory().find(address)) return_to_pool(context, address);
    }
}

void release_finished_frees(Context& context) {
    for (PendingFrees::Entry& entry : context.pending_frees().take_finished(context.backend())) {
        if (const auto range = context.memory().find(entry.address))
            release(context, *range, std::move(entry.freed_at));
    }
}

bool wait_for_pending_frees(Context& context) {
    const auto points = context.pending_frees().sync_points();
    for (const auto& point : points) context.backend().wait(point.get());
    release_finished_frees(context);
    return !points.empty();
}

}  // namespace simt::runtime
