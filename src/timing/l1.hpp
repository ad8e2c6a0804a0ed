#pragma once

#include "timing/memory_system.hpp"

namespace simt::timing {

/// An SM's path to shared memory, its L1 cache, and its link to L2.
class L1 {
public:
    L1(const device::Timing& timing, MemorySystem& memory, f64 bytes)
        : timing_(timing), memory_(memory), cache_(bytes) {}

    /// From when it takes another instruction: its queue is as long as its pipeline.
    Cycles accepts_from() const { return banks.free - timing_.shared_latency; }

    /// Makes the access whose Entry is first, and moves past its lines. Returns when its result is there.
    /// `local_base` is the first line of the warp's local memory.
    Cycles access(Cycles now, const Op& op, const Entry*& entry, const Entry* end, u64 local_base);

    Server banks;
    Server inward;
    Server outward;

private:
    Cycles load(Cycles now, u64 number, u32 sectors, bool bypasses);

    const device::Timing& timing_;
    MemorySystem& memory_;
    Cache cache_;
};

}  // namespace simt::timing
