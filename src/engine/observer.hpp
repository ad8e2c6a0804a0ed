// What the engine announces to analyses. A program announces only the Events that it was compiled for.
#pragma once

#include <span>

#include "device/access_cost.hpp"
#include "engine/exec/call_stack.hpp"
#include "results/trace.hpp"

namespace simt::engine {

class Block;

/// An instruction of the plain IR.
struct CodePoint {
    u32 function = 0;
    u32 instruction = 0;

    auto operator<=>(const CodePoint&) const = default;
};

inline CodePoint point_of(const Frame& frame, const Step& step) {
    return {frame.code->index, static_cast<u32>(step.instruction - frame.code->function->instructions.data())};
}

/// Lanes of a warp that are about to run an instruction.
struct WarpEvent {
    const Step* step = nullptr;
    const Frame* frame = nullptr;
    WarpId warp;
    Mask active = 0;
    Mask existing = 0;  ///< The lanes that have a thread.

    CodePoint at() const { return point_of(*frame, *step); }
    const ir::Instruction& instruction() const { return *step->instruction; }
    u32 thread(unsigned lane) const { return warp.warp * kWarpSize + lane; }

    /// The lanes of a source, as its isa::Storage holds them. For on_instruction, on_access and on_collective; the
    /// arguments of a call to a device function are not to be had.
    template <class Bits>
    const Bits* source(std::size_t index) const {
        return step->arguments.slots[instruction().results.size() + index].in<Bits>(frame->registers);
    }
    /// One lane of a source, whatever its storage.
    u64 value(std::size_t index, unsigned lane) const;
};

/// Listens to one block after another. One host thread at a time calls it.
class Observer {
public:
    virtual ~Observer() = default;

    virtual void on_block_started() {}
    virtual void on_block_finished() {}
    /// The block's next events follow, perhaps after those of other blocks.
    virtual void on_block_runs() {}
    /// Lets go the warps that wait there, which have a bit each.
    virtual void on_barrier_complete(u32 /*barrier*/, u32 /*waiting_warps*/) {}

    /// What clock() gives a warp, if this observer keeps time.
    virtual std::optional<u64> clock(u32 /*warp*/) { return std::nullopt; }

    // For either kind of Events:

    /// A branch, call, return or exit that lanes may take differently. `apart` is none or all of them if they do not.
    virtual void on_branch(const WarpEvent& /*moment*/, Mask /*apart*/) {}
    /// Once for each space that the lanes go to, with addresses in that space; they may be bad ones. Local and
    /// Constant only if Events::has_all_accesses(), and Parameter never.
    virtual void on_access(const WarpEvent& /*moment*/, ir::Space /*space*/, const device::WarpAccess& /*access*/) {}

    // For Events::counts:

    /// The same lanes reach `count` instructions in a row, not counting parts. Any other event of those follows this
    /// one.
    virtual void on_instructions(const WarpEvent& /*first*/, u32 /*count*/) {}
    virtual void on_select(const WarpEvent& /*moment*/, Mask /*first_choice*/) {}

    // For Events::values:

    /// Lanes are about to test an instruction's guard.
    virtual void on_guard(const WarpEvent& /*moment*/) {}
    /// Any instruction but a plain branch or a hint, with the lanes whose guard holds. Its on_access or on_collective
    /// follows.
    virtual void on_instruction(const WarpEvent& /*moment*/) {}
    /// A device function has been called, and is about to run its first instruction.
    virtual void on_entry(const WarpEvent& /*moment*/) {}
    /// The lanes of a collective have gathered, maybe from several PCs, and are about to carry it out.
    virtual void on_collective(std::span<const WarpEvent> /*parts*/) {}
};

/// Listens to one launch.
class Analysis {
public:
    virtual ~Analysis() = default;

    /// An observer for the blocks that will run in `block`. The analysis owns it. Any thread may ask.
    virtual Observer& add_observer(Block& block) = 0;
};

}  // namespace simt::engine
