#include "report/collect/kernel_trace.hpp"

#include <algorithm>
#include <tuple>

namespace simt::report {
namespace {

bool differ(Dim3 a, Dim3 b) { return a.x != b.x || a.y != b.y || a.z != b.z; }

bool precedes(const TracedLine& a, const TracedLine& b) {
    return std::tie(a.counters.file, a.counters.line) < std::tie(b.counters.file, b.counters.line);
}

}  // namespace

KernelTrace trace_of_one_launch(std::string name, u64 order, Dim3 grid, Dim3 block, LaunchTrace trace) {
    return {.name = std::move(name),
            .order = order,
            .launches = 1,
            .grid = grid,
            .block = block,
            .total = trace.total,
            .lines = std::move(trace.lines),
            .optimised = trace.optimised,
            .timeline = std::move(trace.timeline),
            .nanoseconds = trace.profile ? trace.profile->nanoseconds : 0,
            .profile = trace.profile};
}

void merge(KernelTrace& sum, const KernelTrace& more) {
    sum.launches += more.launches;
    sum.grids_vary = sum.grids_vary || more.grids_vary || differ(sum.grid, more.grid);
    sum.blocks_vary = sum.blocks_vary || more.blocks_vary || differ(sum.block, more.block);
    sum.optimised = sum.optimised || more.optimised;
    const bool is_earlier = more.order < sum.order;
    if (is_earlier) std::tie(sum.order, sum.grid, sum.block) = std::tie(more.order, more.grid, more.block);
    if (more.timeline && (is_earlier || !sum.timeline)) sum.timeline = more.timeline;
    sum.nanoseconds += more.nanoseconds;
    if (more.profile && (!sum.profile || more.profile->cycles > sum.profile->cycles)) sum.profile = more.profile;
    sum.total += more.total;
    for (const TracedLine& line : more.lines) {
        const auto known = std::lower_bound(sum.lines.begin(), sum.lines.end(), line, precedes);
        if (known == sum.lines.end() || precedes(line, *known)) {
            sum.lines.insert(known, line);
        } else {
            merge(*known, line);
        }
    }
}

SharedCounters all_shared(const Counters& counters) {
    const auto& [load, store, atomic] = counters.shared;
    return {load.requests + store.requests + atomic.requests, load.wavefronts + store.wavefronts + atomic.wavefronts,
            load.conflicts + store.conflicts + atomic.conflicts};
}

GlobalCounters all_global(const Counters& counters) {
    const auto& [load, store, atomic] = counters.global;
    return {load.requests + store.requests + atomic.requests, load.sectors + store.sectors + atomic.sectors,
            load.ideal_sectors + store.ideal_sectors + atomic.ideal_sectors};
}

}  // namespace simt::report
