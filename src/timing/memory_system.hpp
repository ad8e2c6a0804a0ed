#pragma once

#include "timing/cache.hpp"

namespace simt::timing {

/// L2 and DRAM, which all SMs share. A request books each server on its way at the time it is made, and waits for the
/// one that is furthest behind. So a busy SM never holds a slice idle for a request that is yet to arrive.
class MemorySystem {
public:
    explicit MemorySystem(const device::Description& device);

    /// Each returns how long after `now` the data, or the acknowledgement, is back at the SM.
    Cycles load(Cycles now, u64 line, u32 sectors);
    Cycles store(Cycles now, u64 line, u32 sectors, bool partly);
    Cycles update(Cycles now, u64 line, u32 sectors, u32 repeats);

    /// When all that has been asked of it is done.
    Cycles idle_from() const;
    void forget_queues();
    /// The mean over the servers of a kind; for atomics, that of the busiest line.
    Cycles busy(Resource resource) const;

    Traffic traffic;

private:
    Cycles visit_slice(Cycles now, u64 line, u32 sectors, f64 sectors_per_cycle, f64 requests_per_cycle);
    Cycles visit_dram(Cycles now, u64 line, u32 sector_count);
    Cycles fetch(Cycles now, u64 number, Cache::Line& line, u32 sectors);
    Cycles make_dirty(Cycles now, u64 number, Cache::Line& line, u32 sectors);

    const device::Timing& timing_;
    Cache l2_;
    std::vector<Server> slices_;
    std::vector<Server> channels_;
    std::vector<Server> atomic_lines_;
    std::vector<u64> open_rows_;
    u64 dirty_bytes_ = 0;
};

}  // namespace simt::timing
