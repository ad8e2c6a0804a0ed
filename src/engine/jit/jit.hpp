// Machine code for runs of steps. It does the common cases of common steps, and hands any other back to the
// interpreter, so it never faults or calls anything. Registers are in their slots between any two steps.
#pragma once

#include <span>

#include "engine/compile/program.hpp"

namespace simt::engine {

struct Window;

/// What machine code needs of its warp.
struct JitState {
    Window* windows = nullptr;
    Address* last_places = nullptr;       ///< On the host, of the warp's latest access through each window.
    const Step* reconvergence = nullptr;  ///< Of the path that runs.
    u64 ticks = 0;
    u64 turn_end = 0;
    const u32* spin_evidence = nullptr;
    std::array<u32, 3> block_position{};
};

extern const bool kHasJit;

/// Sets Step::native where it can, and returns what owns the code. Null if this build or this host cannot generate any.
std::shared_ptr<void> generate_jit_code(std::span<CompiledFunction> functions);

}  // namespace simt::engine
