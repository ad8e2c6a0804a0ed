#pragma once

#include "timing/memory_system.hpp"

namespace simt::timing {

/// An SM's load/store path: the banks that shared memory and the L1 cache have in common, the cache's tags, and the
/// SM's link to L2. The cache is write-through, and only stores to local memory allocate lines in it.
class L1 {
public:
    L1(const device::Timing& timing, MemorySystem& memory, f64 bytes)
        : timing_(timing), memory_(memory), cache_(bytes) {}

    /// The earliest time at which L1 accepts another instruction. Its queue holds at most `shared_latency` cycles of
    /// work, which is the depth of its pipeline.
    Cycles accepts_at() const { return banks.free_at - timing_.shared_latency; }

    /// Performs the access whose kAccess entry is `entry`, and advances `entry` past it and its kLine entries. Returns
    /// the time at which its result is ready. `local_base` is the first cache line of the warp's local memory.
    Cycles access(Cycles now, const Op& op, const TraceEntry*& entry, const TraceEntry* end, u64 local_base);

    FifoServer banks;
    FifoServer link_from_l2;
    FifoServer link_to_l2;

private:
    /// Returns the latency of loading some sectors of one line.
    Cycles load(Cycles now, u64 number, u32 sectors, bool bypasses_cache);

    const device::Timing& timing_;
    MemorySystem& memory_;
    Cache cache_;
};

}  // namespace simt::timing
