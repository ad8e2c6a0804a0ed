// Stream-ordered allocation. Memory is allocated at once and its addresses are never reused, so that a use after free
// shows. A pool therefore holds no memory, and only keeps count.
#pragma once

#include <atomic>

#include "runtime/types.hpp"

namespace simt::runtime {

struct Pool {
    u32 device = 0;
    std::atomic<u64> used_bytes = 0;
    std::atomic<u64> peak_used_bytes = 0;

    // These settings have no effect, but the program can read them back.
    std::atomic<u64> release_threshold = 0;
    std::atomic<u64> reuse_follows_events = 1;
    std::atomic<u64> reuse_is_opportunistic = 1;
    std::atomic<u64> reuse_adds_dependencies = 1;
};

/// Makes a pool on `context`'s device.
PoolId create_pool(Context& context);
void destroy_pool(Context& context, PoolId id);
/// Throws a Misuse for a bad handle.
std::shared_ptr<Pool> find_pool(Context& context, PoolId id);
/// The pool that the allocation at `address` came from, if it did and the pool still exists.
std::optional<PoolId> pool_of(Context& context, Address address);
/// Chooses the pool from which the device's streams allocate.
void set_current_pool(Context& context, int device, PoolId id);

/// With no `pool`, the memory comes from the current pool of the stream's device. `pointer` is as for allocate().
void allocate_async(Context& context, std::optional<PoolId> pool, void** pointer, u64 bytes, StreamId stream);
void free_async(Context& context, Address address, StreamId stream);

/// Releases the memory of the stream-ordered frees that their streams have reached.
void release_finished_frees(Context& context);
/// Waits for all such frees and releases their memory. False if there were none.
bool wait_for_pending_frees(Context& context);

/// Allocates for a graph node. The memory stays until the device is reset, so that every launch of the graph finds it.
Command graph_allocation_command(Context& owner, u64 bytes);
/// Throws a CallError unless a graph node has allocated the memory.
Command graph_free_command(Context& context, Address address);
bool is_graph_memory(Context& context, Address address);

}  // namespace simt::runtime
