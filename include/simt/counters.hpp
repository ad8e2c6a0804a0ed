// What a traced launch counts. docs/trace.md defines each figure.
#pragma once

#include <cstdint>
#include <string>

namespace simt {

/// Of branches that have a condition.
struct BranchCounters {
    std::uint64_t executed = 0;
    std::uint64_t divergent = 0;  ///< The warp's active lanes did not all go the same way.
};

struct SharedCounters {
    std::uint64_t requests = 0;  ///< One for each instruction that a warp runs.
    std::uint64_t wavefronts = 0;
    std::uint64_t conflicts = 0;  ///< The wavefronts that bank conflicts added.
};

struct GlobalCounters {
    std::uint64_t requests = 0;
    std::uint64_t sectors = 0;        ///< Of 32 bytes.
    std::uint64_t ideal_sectors = 0;  ///< What the same bytes would have taken, side by side and aligned.
};

template <class PerKind>
struct AccessCounters {
    PerKind load;
    PerKind store;
    PerKind atomic;
};

/// Each warp instruction has 32 lanes: 32 × warp_instructions = thread_instructions + idle_lanes + absent_lanes.
struct Counters {
    std::uint64_t warp_instructions = 0;
    std::uint64_t thread_instructions = 0;
    std::uint64_t idle_lanes = 0;    ///< Threads that were on another path, waiting or finished.
    std::uint64_t absent_lanes = 0;  ///< Lanes of a block's last warp that never had a thread.
    BranchCounters branches;
    /// Selects whose active lanes chose differently. Each may be a branch of the source that the optimiser removed.
    std::uint64_t divergent_selects = 0;
    AccessCounters<SharedCounters> shared;
    AccessCounters<GlobalCounters> global;
};

struct LineCounters : Counters {
    std::string file;  ///< Empty, with line 0, for code that has no line of the user's.
    int line = 0;
};

}  // namespace simt
