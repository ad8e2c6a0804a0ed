// What tracing one launch yields: the analysis makes it, and reports show it.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "results/profile.hpp"
#include "simt/counters.hpp"
#include "simt/values.hpp"

namespace simt {

enum class AccessKind { Load, Store, Atomic };

/// A block by its linear index in the grid, and a warp of it.
struct WarpId {
    u64 block = 0;
    u32 warp = 0;

    auto operator<=>(const WarpId&) const = default;
};

/// One request of one warp.
struct AccessSample {
    bool is_shared = false;  ///< Else global.
    AccessKind kind = AccessKind::Load;
    u32 width = 0;  ///< Bytes for each lane.
    u32 mask = 0;
    /// Of the lanes in `mask`; the others are 0. Shared: from the start of the block's own shared memory. Global: from
    /// the 128-byte boundary below the lowest. Either way, banks and sectors are as for the real addresses.
    std::array<u64, kWarpSize> offsets{};
    u32 cost = 0;  ///< Wavefronts or sectors.
    u32 ideal = 0;
    u32 lanes_per_group = kWarpSize;  ///< Shared memory serves this many neighbouring lanes at a time.
    bool repeats_queue = false;       ///< Lanes on one address take turns, as for most atomics.
    WarpId warp;
    std::string array;  ///< The shared array that it falls in, as the source names it, if known.
};

struct BranchSample {
    u32 mask = 0;
    u32 taken = 0;  ///< Lanes that went one way. Which way is not the source's `then` or `else`.
    WarpId warp;
};

struct TracedLine {
    LineCounters counters;
    /// For each space and kind that the line used, the first request that wasted most.
    std::vector<AccessSample> accesses;
    std::optional<BranchSample> divergence;  ///< The first.
    std::vector<std::string> ptx;            ///< The line's instructions; only in a trace with details.
};

struct WarpStep {
    enum class Event {
        None,
        Split,       ///< A branch that parts the lanes: `other` has those that jump.
        Reconverge,  ///< The first instruction after lanes have come together: `other` has those that were not in the
                     ///< step before.
        Switch,      ///< The first instruction of another path, which shares no lane with the step before.
    };

    SourceLocation location;
    std::string ptx;
    u32 mask = 0;
    Event event = Event::None;
    u32 other = 0;
};

/// One warp's run, an instruction at a time.
struct WarpTimeline {
    WarpId warp;
    u32 lanes = 0;  ///< Those that have a thread.
    std::vector<WarpStep> steps;
    u64 steps_left_out = 0;  ///< At the end.
};

struct LaunchTrace {
    Counters total;
    std::vector<TracedLine> lines;  ///< Those that ran, by file and line. They add up to `total`.
    bool optimised = true;          ///< False under `-G`.
    /// Only in a trace with details, and absent if the launch has no such warp as was asked for.
    std::optional<WarpTimeline> timeline;
    std::shared_ptr<const LaunchProfile> profile;  ///< If asked for.
};

struct TraceRequest {
    /// Whether to add each line's PTX and a timeline, which cost more than a small launch does.
    bool details = false;
    /// Whose timeline. By default, the first warp of block 0 that splits, or else its warp 0.
    std::optional<WarpId> warp;
    u64 most_steps = 2000;
    /// Called after each block, from any of the device's threads. May be empty.
    std::function<void(u64 blocks_done)> on_progress;
    bool profile = false;
    bool profile_details = false;
};

Counters& operator+=(Counters& sum, const Counters& more);

/// Whether a request should stand for its line in place of `known`: it wastes more, or as much in an earlier warp.
inline bool is_better_example(u32 waste, WarpId warp, const AccessSample& known) {
    return waste > known.cost - known.ideal || (waste == known.cost - known.ideal && warp < known.warp);
}

/// Adds what another run of the same line counted and saw.
void merge(TracedLine& line, const TracedLine& more);

}  // namespace simt
