#pragma once

#include "device/description.hpp"
#include "ir/kernel.hpp"
#include "results/profile.hpp"

namespace simt::timing {

/// A time or a span, in cycles.
using Cycles = f64;

/// The units behind one warp scheduler. Memory is the SM's one path to L1 and shared memory.
enum class Pipe : u8 { None, Logic, Multiply, Float, Double, Special, Matrix, Memory, LogicOrMultiply };
inline constexpr std::size_t kPipes = static_cast<std::size_t>(Pipe::LogicOrMultiply) + 1;

/// One machine instruction, or a short fixed sequence of them.
struct Op {
    enum class Kind : u8 { Compute, Sequence, Shuffle, Load, Store, Atomic, Branch, Fence };

    Kind kind = Kind::Compute;
    Pipe pipe = Pipe::None;
    bool bypasses_l1 = false;
    f32 issue = 1;     ///< Cycles of its scheduler.
    f32 interval = 0;  ///< Cycles of its pipe.
    f32 latency = 0;
    u32 line = 0;
    u32 access = 0;  ///< Counts the accesses of its run, as the PTX has them.
    /// Entries of a warp's scoreboard. 0 is none.
    std::array<u32, 5> sources{};
    std::array<u32, 4> results{};

    bool is_access() const { return kind == Kind::Load || kind == Kind::Store || kind == Kind::Atomic; }
};

/// The kind, pipe and costs of an instruction that is left as it is.
Op op_for(const ir::Instruction& instruction, const device::Timing& timing);

/// Floating-point operations for each lane.
f64 flops_of(const ir::Instruction& instruction);

/// `mul`, for any form of it.
inline std::string_view opcode_of(const ir::Instruction& instruction) { return instruction.form->opcode(); }

}  // namespace simt::timing
