// AVX2 code for a warp's registers. A value is four chunks of eight lanes, or if it is wide, eight chunks of four.
#pragma once

#include <xbyak/xbyak.h>

#include <map>
#include <optional>

#include "engine/jit/jit.hpp"

namespace simt::engine::jit {

using Xbyak::Label;
using Xbyak::Ymm;

inline constexpr int kChunkBytes = 32;
inline constexpr int kChunks = 4;

class Assembler : public Xbyak::CodeGenerator {
public:
    Assembler();

    // The arguments of Step::native. rax, rcx and r8 to r11 are free.
    const Xbyak::Reg64 registers = rdi;
    const Xbyak::Reg32 lanes = esi;
    const Xbyak::Reg64 state = rdx;
    /// Free, as is ymm15 outside `put`. The other twelve keep the latest narrow results.
    const std::array<Ymm, 3> scratch{ymm12, ymm13, ymm14};

    /// Whether the code being written is for a warp with idle lanes.
    bool is_partial = false;

    /// Where a slot is. A constant's address is put in `spare`.
    Xbyak::RegExp place(isa::Slot slot, const Xbyak::Reg64& spare);
    /// A chunk of data beside the code.
    Xbyak::Address table(const std::array<u32, 8>& words);
    Xbyak::Address everywhere(u32 v) { return table({v, v, v, v, v, v, v, v}); }

    /// Sets the top bit of each element whose lane is in the mask that fills `masks`.
    void spread(const Ymm& result, const Ymm& masks, int chunk, bool is_wide);
    bool must_blend(const Step& step) const { return is_partial && step.arguments.dead_lanes != isa::kAllLanes; }
    /// Writes one chunk of a result, keeping idle lanes if it must. `value` ends up as the slot has it; scratch[1] and
    /// scratch[2] are lost.
    void put(const Step& step, const Xbyak::RegExp& slot, int chunk, const Ymm& value, bool is_wide);
    /// Writes eax as a predicate.
    void put_predicate(const Step& step, const Xbyak::RegExp& slot);

    /// The first of the four registers that hold a slot, if any do.
    std::optional<int> held(isa::Slot slot) const;
    /// Four registers for a new value of `slot`: if possible, not those of `sources`.
    int make_room(std::span<const isa::Slot> sources);
    void now_holds(int first, isa::Slot slot);
    /// Before any place where the code can be entered.
    void forget() { held_ = {}; }
    bool holds_nothing() const;

    /// Leaves the step to the interpreter.
    void give_up(const Step& step);
    /// Adds the tables, and makes the code executable.
    void finish();

private:
    std::array<std::optional<isa::Slot>, 3> held_;
    std::size_t next_ = 0;
    std::map<std::array<u32, 8>, Label> tables_;
};

/// Each is false, having written nothing, for a step that it does not do.
bool write_arithmetic(Assembler& a, const Step& step);
/// It jumps to `miss` if the interpreter must do the step after all. `indexing` is null, or the step that
/// `starts_indexing`, whose work and that of the next it then does too.
bool write_access(Assembler& a, const Step& step, const Label& miss, const Step* indexing = nullptr);

}  // namespace simt::engine::jit
