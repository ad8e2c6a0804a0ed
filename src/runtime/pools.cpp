#include "runtime/pools.hpp"

#include "runtime/allocation.hpp"
#include "runtime/context.hpp"
#include "runtime/objects.hpp"

namespace simt::runtime {

PoolId create_pool(Context& context) {
    const auto id = context.objects().new_id<PoolId>();
    const auto pool = std::make_shared<Pool>();
    pool->device = context.ordinal();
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
    const auto allocation = context.objects().pool_of_allocation.find(address);
    if (!allocation) return std::nullopt;
    for (const auto& [id, pool] : context.objects().pools.all()) {
        if (pool == *allocation) return id;
    }
    return std::nullopt;
}

void set_current_pool(Context& context, int device, PoolId id) {
    require(s64{find_pool(context, id)->device} == device);
    context_of(device).settings().pool = id;
}

void allocate_async(Context& context, std::optional<PoolId> pool_id, void** pointer, u64 bytes, StreamId stream) {
    if (!pool_id) pool_id = context_of(find_stream(context, stream).device).settings().pool;
    const std::shared_ptr<Pool> pool = find_pool(context, *pool_id);
    Context& owner = context_of(pool->device);
    const Stream target = find_stream(context, stream);
    if (const auto capturing = capture_of(context, target)) {
        require(pointer != nullptr);
        Command command = graph_allocation_command(owner, bytes);
        *pointer = pointer_at(command.as<backend::Allocate>()->address);
        return add_captured_node(context, *capturing, {std::move(command)});
    }
    release_finished_frees(owner);
    allocate_despite_capture(owner, MemoryKind::Device, pointer, bytes);
    if (bytes == 0) return;
    const u64 used = pool->used_bytes += bytes;
    pool->peak_used_bytes = std::max<u64>(pool->peak_used_bytes, used);
    context.objects().pool_of_allocation.set(address_of(*pointer), pool);
    enqueue(context, *target.queue, {backend::Allocate{address_of(*pointer), bytes}, calling_line()});
}

void free_async(Context& context, Address address, StreamId stream) {
    const MemoryRange range = range_to_free(context, address, MemoryKind::Device);
    if (is_graph_memory(context, address)) return submit(context, stream, graph_free_command(context, address));
    const Stream target = uncaptured_stream(context, stream);
    const HostLine line = HostLine::capture();
    enqueue(context, *target.queue, {backend::Free{address, range.size}, line});
    const auto point = enqueue(context, *target.queue, {backend::RecordEvent{}, line});
    if (!context.pending_frees().add(*target.queue, {address, line, point}))
        throw MemoryMisuse(bad_pointer_reason(context, address, "is being freed already"));
    context.objects().allocation_log.remove(address);
    release_finished_frees(context);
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

Command graph_allocation_command(Context& owner, u64 bytes) {
    void* pointer = nullptr;
    allocate_despite_capture(owner, MemoryKind::Device, &pointer, bytes);
    owner.objects().allocation_log.remove(address_of(pointer));  // The program cannot free it, so it is no leak.
    owner.objects().graph_memory.set(address_of(pointer), true);
    return {backend::Allocate{address_of(pointer), bytes}, calling_line()};
}

Command graph_free_command(Context& context, Address address) {
    require(is_graph_memory(context, address));
    return {backend::Free{address, context.memory().find(address).value_or(MemoryRange{}).size}, calling_line()};
}

bool is_graph_memory(Context& context, Address address) {
    return context.objects().graph_memory.find(address).has_value();
}

}  // namespace simt::runtime
