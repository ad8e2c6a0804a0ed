// The results of all the launches of one kernel, summed.
#pragma once

#include <string>

#include "results/profile.hpp"
#include "results/results.hpp"
#include "results/trace.hpp"

namespace simt::report {

/// Describes the launches whose results were summed.
struct KernelLaunches {
    std::string name;
    u64 order = 0;  ///< The LaunchRecord::order of the first launch.
    u64 launches = 0;
    Dim3 grid;   ///< The grid size of the first launch.
    Dim3 block;  ///< The block size of the first launch.
    bool grids_vary = false;
    bool blocks_vary = false;

    SIMT_FIELDS(name, order, launches, grid, block, grids_vary, blocks_vary);
};

/// The summed results of one kernel. Their size does not grow with the number of launches.
struct KernelResults {
    KernelLaunches kernel;
    Results results;

    /// Adds other launches of the same kernel, which may be earlier or later.
    void merge(KernelResults other);
    SIMT_FIELDS(kernel, results);
};

/// A kernel with one of its results, for the code that reports that type of result.
template <class Result>
struct KernelWith : KernelLaunches, Result {};

using KernelTrace = KernelWith<TraceResult>;
using KernelProfile = KernelWith<ProfileResult>;

}  // namespace simt::report
