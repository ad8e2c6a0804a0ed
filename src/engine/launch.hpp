// What the engine is asked to run, and what comes of it.
#pragma once

#include <atomic>
#include <chrono>
#include <string>

#include "engine/compile/program.hpp"
#include "engine/device.hpp"

namespace simt::engine {

class Analysis;

struct Launch {
    std::shared_ptr<const Program> program;
    Dim3 grid;
    Dim3 block;
    u32 dynamic_shared_bytes = 0;
    std::vector<std::byte> parameters;
    u64 id = 0;                        ///< Rises with each launch. The scheduler serves the lowest first.
    std::vector<Analysis*> analyses;   ///< They need a program that was compiled for their Events.
    bool one_block_at_a_time = false;  ///< For an analysis that needs all blocks' events in one order.
    Dim3 cluster{1, 1, 1};
    Address workspace = 0;  ///< Zeroed memory for the barrier of a cooperative launch.
    std::optional<std::chrono::steady_clock::time_point> deadline;

    bool has_clusters() const { return cluster.volume() > 1 || program->kernel.waits_for_cluster; }
    bool is_serial() const { return one_block_at_a_time || has_clusters(); }
};

/// The position of the `index`th thread in a block, or block in a grid.
inline Dim3 position_in(Dim3 size, u64 index) {
    if (index < size.x) return {static_cast<u32>(index), 0, 0};
    const u64 row = index / size.x;
    return {static_cast<u32>(index % size.x), static_cast<u32>(row % size.y), static_cast<u32>(row / size.y)};
}

struct BacktraceEntry {
    const ir::Function* function;
    const ir::Instruction* instruction;

    bool operator==(const BacktraceEntry&) const = default;
};

/// An instruction, then the calls that led to it.
using Backtrace = std::vector<BacktraceEntry>;

/// Lanes of a deadlocked block that are all at one backtrace.
struct Waiter {
    enum class Reason { Barrier, Collective, Loop };

    Reason reason;
    Backtrace backtrace;
    u32 warp;
    Mask lanes;
    Mask awaited;  ///< The lanes that a collective lacks.
};

struct Fault {
    enum class Kind {
        OutOfBounds,  ///< Outside its memory, but a GPU would let it pass. The launch goes on.
        Unmapped,
        Misaligned,
        WrongSpace,   ///< A write to constant memory or a parameter, or an atomic on local memory.
        OtherDevice,  ///< Its memory, without peer access.
        AbsentBlock,  ///< The shared memory of a block of the cluster that has not started, or has finished.
        BadFree,
        BadTexture,
        OutsideSurface,
        StackOverflow,
        BadTarget,  ///< A call through a pointer to no function, or a jump outside its table.
        BadBarrier,
        Trap,
        Assert,
        Deadlock,
        OutOfTime,
        Interrupted,
    };

    Kind kind = Kind::Trap;
    Backtrace backtrace;
    u64 block = 0;
    u32 thread = 0;
    u64 count = 1;

    // Of an access:
    ir::Space space = ir::Space::Global;  ///< Where it went; never Generic.
    Address address = 0;                  ///< In that space.
    u32 bytes = 0;
    Address valid_begin = 0;  ///< The part of a space other than Global that the thread may use.
    u64 valid_bytes = 0;

    // Of the last three kinds:
    std::vector<Waiter> waiters;
    u64 stuck_blocks = 1;
    u64 unstarted_blocks = 0;
};

struct BlockOutput {
    u64 block = 0;
    std::string out;
    std::string err;
    std::vector<ChildLaunch> children;
};

struct LaunchResult {
    std::optional<Fault> fault;        ///< What ended the launch, in the lowest block that had one.
    std::vector<Fault> out_of_bounds;  ///< One for each backtrace, as it first happened in block order.
    std::vector<BlockOutput> output;
    std::string failure;  ///< The simulator itself failed: the host ran out of memory, say.

    void add_out_of_bounds(Fault access);
    /// Takes over what other blocks produced.
    void merge(LaunchResult&& other);
};

}  // namespace simt::engine
