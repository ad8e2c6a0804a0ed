// Stream-ordered allocation. Memory is allocated at once and its addresses are never reused, so that a use after free
// shows. A pool therefore holds no memory, and only keeps count.
#pragma once

#include <atomic>

#include "runtime/memory_usage.hpp"
#include "runtime/types.hpp"

namespace simt::runtime {

struct Pool {
    u32 device = 0;
    u64 max_bytes = 0;  ///< 0 is no limit.
    MemoryUsage usage;
    std::atomic<u64> release_threshold = 0;  ///< What stays reserved when the host waits for the device.
    /// A bit for each other device that may use the pool's memory. Peer access does not cover it.
    const std::shared_ptr<std::atomic<u32>> peers = std::make_shared<std::atomic<u32>>(0);

    // These settings have no effect, but the program can read them back.
    std::atomic<int> reuse_follows_events = 1;
    std::atomic<int> reuse_is_opportunistic = 1;
    std::atomic<int> reuse_adds_dependencies = 1;

    bool is_open_to(u32 user) const { return user == device || (*peers >> user & 1) != 0; }
    /// Throws a Misuse if that would close the pool to its own device.
    void set_access(u32 user, bool is_allowed);
};

struct PoolAllocation {
    std::shared_ptr<Pool> pool;
    u64 bytes = 0;
};

/// Makes a pool on `context`'s device.
PoolId create_pool(Context& context, u64 max_bytes = 0);
void destroy_pool(Context& context, PoolId id);
/// Throws a Misuse for a bad handle.
std::shared_ptr<Pool> find_pool(Context& context, PoolId id);
/// The pool that the allocation at `address` came from, if it did and the pool still exists.
std::optional<PoolId> pool_of(Context& context, Address address);
/// Chooses the pool from which the device's streams allocate.
void set_current_pool(Context& context, int device, PoolId id);
void trim_pool(Context& context, PoolId id, u64 bytes_to_keep);
/// Trims the device's pools to their release thresholds.
void trim_pools(Context& context);

/// With no `pool`, the memory comes from the current pool of the stream's device. `pointer` is as for allocate().
void allocate_async(Context& context, std::optional<PoolId> pool, void** pointer, u64 bytes, StreamId stream);
void free_async(Context& context, Address address, StreamId stream);
/// Stops counting the allocation as in use, if it is from a pool.
void return_to_pool(Context& context, Address address);

/// Call this after a reset. Memory from pools outlasts one, as in CUDA, except under the GPU backend.
void forget_lost_pool_memory(Context& context);

/// Releases the memory of the stream-ordered frees that their streams have reached.
void release_finished_frees(Context& context);
/// Waits for all such frees and releases their memory. False if there were none.
bool wait_for_pending_frees(Context& context);

}  // namespace simt::runtime
