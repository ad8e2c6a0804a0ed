// A kernel in the form that warps run: every handler, slot and jump target chosen.
#pragma once

#include <deque>
#include <memory>

#include "ir/kernel.hpp"

namespace simt::engine {

class Warp;
struct JitState;
struct Step;

using isa::Mask;

/// An instruction that needs more than registers, but lets its lanes go on to the next step.
using Action = void (*)(const Step&, Warp&, isa::Registers, Mask active);

/// Machine code from one step on. It returns the first step that it has not done.
using JitCode = const Step* (*)(isa::Registers, Mask active, JitState*);

/// What a step with neither handler does.
enum class Control : u8 {
    Reconverge,  ///< Stands before an instruction where paths meet.
    Guard,       ///< Runs the next step for the lanes whose guard holds.
    Branch,
    IndexedBranch,
    Call,
    Return,
    Exit,
    Trap,
    AssertFail,
    Barrier,
    Syncthreads,  ///< Barrier 0, for the whole block, with no vote.
    Collective,
};

/// An argument or result of a call: a register or constant, or bytes of the frame's local memory.
struct Place {
    isa::Slot slot;
    u32 bytes = 0;  ///< Per lane.
    std::optional<u32> frame_offset;
};

/// What few steps have.
struct StepDetails {
    std::vector<const Step*> targets;
    std::vector<Place> arguments;
    std::vector<Place> results;
};

inline constexpr std::size_t kIndexingSteps = 2;

struct Step {
    std::array<JitCode, 2> jit{};  ///< For a whole warp, and for a part of one. Either may be null.
    isa::Handler compute = nullptr;
    Action action = nullptr;
    Control control = Control::Reconverge;
    bool in_frame = false;  ///< `immediate` is an offset into the frame's local memory.
    u32 window = 0;         ///< Which of the block's windows an access keeps its last range in.
    s64 immediate = 0;      ///< An access's offset, a special register or a weight.
    isa::Arguments arguments;

    isa::Slot guard;
    Mask guard_flip = 0;
    const Step* target = nullptr;
    const Step* reconvergence = nullptr;
    isa::Handler collective = nullptr;
    const StepDetails* details = nullptr;
    const ir::Instruction* instruction = nullptr;  ///< In the plain IR. One instruction can make several steps.

    // For machine code:
    bool is_plain_access = false;  ///< A load or store that may be made twice, or a sum of words in shared memory.
    bool any_nan_will_do = false;  ///< Its result goes only to arithmetic that treats all NaNs alike.
    bool starts_indexing = false;  ///< It and the next step only work out the address of the access that follows.
    std::optional<u8> block_axis;  ///< It reads that coordinate of the block.

    Mask passing(isa::Registers registers, Mask lanes) const {
        return (*guard.in<Mask>(registers) ^ guard_flip) & lanes;
    }
};

/// What a program announces to its observers.
struct Events {
    bool counts = false;  ///< Enough to count instructions, branches and accesses.
    bool values = false;  ///< Enough to follow each value.
    bool timing = false;  ///< With `counts`, enough to time them.

    bool has_all_accesses() const { return values || timing; }
    bool any() const { return counts || values; }
    Events operator|(Events other) const {
        return {counts || other.counts, values || other.values, timing || other.timing};
    }
    auto operator<=>(const Events&) const = default;
};

/// One function.
struct CompiledFunction {
    u32 index = 0;  ///< In Program::functions.
    const ir::Function* function = nullptr;
    std::vector<Step> setup;  ///< Runs once for a warp's registers, before the first block that uses them.
    std::vector<Step> steps;
    u32 register_bytes = 0;
    u32 words_per_thread = 0;
    std::vector<std::pair<isa::Slot, u32>> zeroed;  ///< Slots and their sizes.
    std::vector<Place> parameters;
    std::vector<Place> results;
};

/// The lanes of a constant operand.
struct alignas(64) ConstantLanes {
    std::array<u64, kWarpSize> bits;
};

struct Program {
    ir::Kernel kernel;
    std::vector<CompiledFunction> functions;  ///< As Kernel::functions.
    Events events;
    u32 window_count = 0;

    // What steps point to.
    std::deque<ConstantLanes> constants;
    std::deque<std::vector<isa::Slot>> slots;
    std::deque<StepDetails> details;
    std::shared_ptr<void> jit_code;
};

/// Throws a Failure for a call that we cannot make.
std::unique_ptr<const Program> compile(ir::Kernel kernel, isa::VectorUnit unit, Events events = {});

}  // namespace simt::engine
