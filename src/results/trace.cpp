#include "results/trace.hpp"

#include <algorithm>

namespace simt {
namespace {

void add(SharedCounters& sum, const SharedCounters& more) {
    sum.requests += more.requests;
    sum.wavefronts += more.wavefronts;
    sum.conflicts += more.conflicts;
}

void add(GlobalCounters& sum, const GlobalCounters& more) {
    sum.requests += more.requests;
    sum.sectors += more.sectors;
    sum.ideal_sectors += more.ideal_sectors;
}

template <class PerKind>
void add(AccessCounters<PerKind>& sum, const AccessCounters<PerKind>& more) {
    add(sum.load, more.load);
    add(sum.store, more.store);
    add(sum.atomic, more.atomic);
}

}  // namespace

Counters& operator+=(Counters& sum, const Counters& more) {
    sum.warp_instructions += more.warp_instructions;
    sum.thread_instructions += more.thread_instructions;
    sum.idle_lanes += more.idle_lanes;
    sum.absent_lanes += more.absent_lanes;
    sum.branches.executed += more.branches.executed;
    sum.branches.divergent += more.branches.divergent;
    sum.divergent_selects += more.divergent_selects;
    add(sum.shared, more.shared);
    add(sum.global, more.global);
    return sum;
}

void merge(TracedLine& line, const TracedLine& more) {
    line.counters += more.counters;
    for (const AccessSample& sample : more.accesses) {
        const auto place = [](const AccessSample& access) { return std::pair(access.is_shared, access.kind); };
        const auto known = std::find_if(line.accesses.begin(), line.accesses.end(),
                                        [&](const AccessSample& other) { return place(other) >= place(sample); });
        if (known == line.accesses.end() || place(*known) != place(sample)) {
            line.accesses.insert(known, sample);
        } else if (is_better_example(sample.cost - sample.ideal, sample.warp, *known)) {
            *known = sample;
        }
    }
    if (more.divergence && (!line.divergence || more.divergence->warp < line.divergence->warp))
        line.divergence = more.divergence;
    if (line.ptx.empty()) line.ptx = more.ptx;
}

}  // namespace simt
