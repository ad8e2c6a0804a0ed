// The tables of all that a program has created, by handle. One set serves all devices, since handles may cross them.
#pragma once

#include <atomic>

#include "runtime/allocation_log.hpp"
#include "runtime/arrays.hpp"
#include "runtime/capture.hpp"
#include "runtime/context_stack.hpp"
#include "runtime/pools.hpp"
#include "runtime/textures.hpp"
#include "runtime/virtual_memory.hpp"
#include "support/shared_map.hpp"

namespace simt::runtime {

struct Event {
    u32 device = 0;
    bool has_timing = true;
    std::shared_ptr<backend::SyncPoint> point;  ///< That of the latest record. Null until there is one.
    std::optional<CapturingStream> captured;    ///< If that record was captured: the stream's state at the time.
};

struct Objects {
    /// No handle is ever reused, so a stale one is refused instead of reaching another object.
    template <class Id>
    Id new_id() {
        constexpr u64 kFirst = 0x5157'0000'0000;  // An uninitialised variable is unlikely to hold such a number.
        return static_cast<Id>(kFirst + 16 * id_count++);
    }

    ContextTables contexts;
    SharedMap<StreamId, Stream> streams;
    SharedMap<const backend::Stream*, Hints> stream_hints;
    SharedMap<EventId, Event> events;
    SharedMap<ArrayId, Array> arrays;
    SharedMap<MipmappedArrayId, MipmappedArray> mipmapped_arrays;
    SharedMap<u64, TextureObject> textures;   ///< Surfaces too.
    SharedMap<Address, unsigned> host_flags;  ///< Of pinned and registered memory, by its first address.
    AllocationLog allocation_log;             ///< Only filled under `check`.

    VirtualMemoryTable virtual_memory;

    SharedMap<PoolId, std::shared_ptr<Pool>> pools;
    SharedMap<Address, PoolAllocation> pool_allocations;

    SharedMap<GraphId, std::shared_ptr<Graph>> graphs;
    SharedMap<ExecutableId, std::shared_ptr<ExecutableGraph>> executables;
    SharedMap<NodeId, std::weak_ptr<Graph>> graph_of_node;
    SharedMap<const backend::Stream*, std::shared_ptr<CapturingStream>> captures;
    SharedMap<Address, std::weak_ptr<GraphAllocation>> graph_memory;
    SharedMap<UserObjectId, std::weak_ptr<UserObject>> user_objects;

    std::atomic<u64> id_count = 0;
};

}  // namespace simt::runtime
