#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/trace.hpp"

namespace simt::report {

/// All the traced launches of one kernel, summed. Its size does not grow with their number.
struct KernelTrace {
    std::string name;
    u64 order = 0;  ///< The LaunchRecord::order of the first launch.
    u64 launches = 0;
    Dim3 grid;  ///< Of the first launch, as is `block`.
    Dim3 block;
    bool grids_vary = false;
    bool blocks_vary = false;
    Counters total;
    /// By file and line; they add up to `total`. A line that the first launch did not run may lack its PTX.
    std::vector<TracedLine> lines;
    bool optimised = true;
    /// From the first launch that has the warp. It says itself how many steps were left out.
    std::optional<WarpTimeline> timeline;
    // If profiled:
    f64 nanoseconds = 0;
    std::shared_ptr<const LaunchProfile> profile;  ///< Of the longest launch, give or take a tenth.
};

KernelTrace trace_of_one_launch(std::string name, u64 order, Dim3 grid, Dim3 block, LaunchTrace trace);

/// Adds other launches of the same kernel, earlier or later.
void merge(KernelTrace& sum, const KernelTrace& more);

/// Loads, stores and atomics together.
SharedCounters all_shared(const Counters& counters);
GlobalCounters all_global(const Counters& counters);

}  // namespace simt::report
