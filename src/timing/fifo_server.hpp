#pragma once

#include <algorithm>

#include "timing/instructions.hpp"

namespace simt::timing {

/// A first-come, first-served queue in front of a unit that serves one request at a time. Every bandwidth limit in the
/// model is one of these: the banks of L1, an SM's link to L2, an L2 slice, a DRAM channel.
struct FifoServer {
    Cycles free_at = 0;
    Cycles busy_cycles = 0;

    /// Queues a request that arrives at `now`, and returns how long it waits before its service starts.
    Cycles reserve(Cycles now, Cycles service_time) {
        const Cycles start = std::max(now, free_at);
        free_at = start + service_time;
        busy_cycles += service_time;
        return start - now;
    }
};

}  // namespace simt::timing
