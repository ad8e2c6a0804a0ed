// What the timing model says of one launch. docs/profile.md defines each term.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "simt/values.hpp"
#include "support/types.hpp"

namespace simt {

/// What a resident warp does in a cycle.
enum class WarpState : u8 {
    Issuing,
    Memory,
    SharedMemory,
    Dependency,
    Barrier,
    Branch,
    UnitBusy,
    MemoryQueue,
    NotSelected
};
inline constexpr std::array kWarpStateNames{"issuing", "memory",    "shared-memory", "dependency",  "barrier",
                                            "branch",  "unit-busy", "memory-queue",  "not-selected"};
/// Cycles, summed over warps.
using WarpCycles = std::array<f64, kWarpStateNames.size()>;

/// What can limit a kernel by being in use all the time.
enum class Resource : u8 {
    Issue,
    Integer,
    Float,
    Double,
    Special,
    Matrix,
    L1,
    SmLink,
    L2,
    Atomics,
    Dram,
    BlockScheduler
};
inline constexpr std::array kResourceNames{"issue", "integer", "fp32", "fp64",    "special", "matrix",
                                           "l1",    "sm-link", "l2",   "atomics", "dram",    "block-scheduler"};

struct Occupancy {
    u32 blocks_per_sm = 0;
    std::string limited_by;  ///< `warps`, `registers`, `shared` or `blocks`.
    u32 warps_per_sm = 0;
    u32 most_warps_per_sm = 0;
    u32 registers = 0;
    bool registers_estimated = true;
    u32 shared_bytes = 0;
};

struct LineCycles {
    SourceLocation location;
    WarpCycles cycles{};
};

struct BlockSpan {
    u64 block = 0;
    u32 sm = 0;
    u32 slot = 0;  ///< Which of the SM's places for a block.
    f64 begin = 0;
    f64 end = 0;
};

struct WarpSpan {
    u32 warp = 0;  ///< Which of the SM's places for a warp.
    WarpState state = WarpState::Issuing;
    f64 begin = 0;
    f64 end = 0;
};

struct Traffic {
    u64 l1_sectors = 0;  ///< Of loads that may use L1.
    u64 l1_hits = 0;
    u64 l2_sectors = 0;  ///< Of loads that reach L2.
    u64 l2_hits = 0;
    u64 dram_read_bytes = 0;
    u64 dram_write_bytes = 0;
};

struct LaunchProfile {
    Occupancy occupancy;
    u64 cycles = 0;
    u64 start_up_cycles = 0;  ///< Of those, before the first block. Spans count from their end.
    f64 nanoseconds = 0;
    f64 timed_share = 1;  ///< Of the launch's instructions. Below 1, the rest is extrapolated.
    u32 sm_count = 0;
    f64 waves = 0;
    f64 achieved_occupancy = 0;  ///< The share of an SM's warps that were resident while it had any.
    f64 sm_activity = 0;         ///< The share of the time after start-up in which an SM had a block.
    std::array<f64, kResourceNames.size()> utilisation{};
    Traffic traffic;
    f64 flops = 0;
    f64 peak_flops_per_second = 0;  ///< For the kernel's mix of precisions.
    f64 peak_bytes_per_second = 0;
    WarpCycles states{};
    std::vector<LineCycles> lines;

    // If details were asked for: the first blocks, and the first cycles of SM 0.
    std::vector<BlockSpan> blocks;
    std::vector<WarpSpan> warps;
};

}  // namespace simt
