#include <algorithm>

#include "assembler/op.hpp"

namespace simt::timing {
namespace {

using device::Timing;
using isa::Operation;
using isa::Type;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, word) > 0;
}

bool says(const ir::Instruction& instruction, std::string_view word) {
    return instruction.text != nullptr && instruction.text->opcode.find(word) != std::string::npos;
}

/// `count` instructions of one pipe, each after the last.
Op on(Pipe pipe, f64 latency, f64 interval, f64 count = 1) {
    return {.pipe = pipe,
            .issue = static_cast<f32>(count),
            .interval = static_cast<f32>(interval * count),
            .latency = static_cast<f32>(latency * count)};
}

Op sequence(f64 latency, f64 interval) {
    return {.kind = Op::Kind::Sequence, .issue = static_cast<f32>(interval), .latency = static_cast<f32>(latency)};
}

/// One instruction of the special unit, with `helpers` that scale its operand and result.
Op special(const Timing& t, f64 helpers = 0) {
    Op op = on(Pipe::Special, t.special_latency + helpers * t.float_latency, t.special_interval);
    op.issue += static_cast<f32>(helpers);
    return op;
}

Op division(const ir::Instruction& instruction, const Timing& t) {
    const Type type = instruction.modifiers.last_type;
    if (type == Type::F64) return sequence(t.double_divide_latency, t.double_divide_interval);
    if (type == Type::F32) {
        return opcode_of(instruction) == "div" ? sequence(t.float_divide_latency, t.float_divide_interval)
                                               : sequence(t.float_root_latency, t.float_root_interval);
    }
    // A constant divisor becomes a multiplication, a shift and a correction.
    if (instruction.sources[1].kind == ir::Operand::Kind::Constant)
        return on(Pipe::LogicOrMultiply, t.logic_latency, t.logic_interval, isa::bytes_of(type));
    return isa::bits_of(type) == 64 ? sequence(t.long_divide_latency, t.long_divide_interval)
                                    : sequence(t.integer_divide_latency, t.integer_divide_interval);
}

Op arithmetic(const ir::Instruction& instruction, const Timing& t) {
    const std::string_view name = opcode_of(instruction);
    const isa::Modifiers& m = instruction.modifiers;
    const Type type = m.last_type;
    if (says(instruction, ".approx") || says(instruction, ".full")) {
        const f64 scaling = is_among(name, {"sin", "cos", "div"}) ? 1 : 0;
        return special(t, m.has("ftz") || is_among(name, {"sin", "cos", "tanh"}) ? scaling : scaling + 3);
    }
    if (is_among(name, {"div", "rem", "sqrt", "rcp"})) return division(instruction, t);
    if (is_among(name, {"popc", "clz", "brev", "bfind"})) return special(t);
    if (name == "cvt" && (isa::is_float(m.first_type) || isa::is_float(type))) {
        const bool is_quick = isa::bits_of(type) <= 32 && isa::bits_of(m.first_type) <= 32 &&
                              isa::is_float(m.first_type) && (m.first_type != type || m.has("sat"));
        return is_quick ? on(Pipe::Logic, t.logic_latency, t.logic_interval) : special(t);
    }
    if (isa::is_float(type) && !is_among(name, {"mov", "selp"})) {
        if (type == Type::F64) return on(Pipe::Double, t.double_latency, t.double_interval);
        if (type != Type::F32) return on(Pipe::Float, t.half_latency, t.half_interval);
        if (is_among(name, {"add", "sub", "mul", "fma", "mad", "neg", "abs"}))
            return on(Pipe::Float, t.float_latency, t.float_interval);
    }
    const f64 words = isa::bits_of(type) == 64 ? 2 : 1;
    if (is_among(name, {"mul", "mad", "mul24", "mad24", "dp4a", "dp2a"}))
        return on(Pipe::Multiply, t.multiply_latency, t.multiply_interval, words * words);
    // The assembler evens out the two pipes by writing these as multiplications.
    const bool is_either = is_among(name, {"add", "sub", "mov", "shl", "neg"});
    return on(is_either ? Pipe::LogicOrMultiply : Pipe::Logic, t.logic_latency, t.logic_interval, words);
}

}  // namespace

Op op_for(const ir::Instruction& instruction, const Timing& t) {
    const isa::Modifiers& m = instruction.modifiers;
    switch (instruction.operation()) {
        case Operation::Load:
        case Operation::Store:
        case Operation::Atomic:
            return {
                .kind = instruction.operation() == Operation::Load    ? Op::Kind::Load
                        : instruction.operation() == Operation::Store ? Op::Kind::Store
                                                                      : Op::Kind::Atomic,
                .pipe = Pipe::Memory,
                .bypasses_l1 = m.has("volatile") || m.has("relaxed") || m.has("acquire") || m.has("cv") ||
                               says(instruction, ".cg"),
                .latency = static_cast<f32>(instruction.space == ir::Space::Shared ? t.shared_latency : t.l2_latency)};
        case Operation::Collective:
            if (instruction.form->multiplies_matrices) {
                const f64 products = flops_of(instruction) * kWarpSize / (2 * 16 * 8 * 16);
                return {.pipe = Pipe::Matrix,
                        .interval = static_cast<f32>(t.matrix_interval * products),
                        .latency = static_cast<f32>(t.matrix_latency)};
            }
            if (opcode_of(instruction) != "shfl") return on(Pipe::Logic, t.logic_latency, t.logic_interval);
            return {.kind = Op::Kind::Shuffle, .pipe = Pipe::Memory, .latency = static_cast<f32>(t.shuffle_latency)};
        case Operation::Fence:
            return {.kind = Op::Kind::Fence,
                    .latency = static_cast<f32>(m.has("cta") ? t.shared_latency : 2 * t.l2_latency)};
        case Operation::Call:
            // Built without a toolkit, a maths function is one call. libdevice's are about as long as two divisions.
            if (instruction.callee.kind != ir::Callee::Kind::Library) return {.kind = Op::Kind::Branch};
            if (instruction.builtin() != isa::Builtin::None)
                return {.kind = Op::Kind::Fence, .latency = static_cast<f32>(2 * t.l2_latency)};
            return instruction.callee.library->results[0] == Type::F64
                       ? sequence(2 * t.double_divide_latency, 2 * t.double_divide_interval)
                       : sequence(2 * t.float_root_latency, 2 * t.float_root_interval);
        case Operation::Branch:
        case Operation::IndexedBranch:
        case Operation::Return:
        case Operation::Exit: return {.kind = Op::Kind::Branch};
        case Operation::Compute:
            // A thread's or block's index comes by the same path as shared memory's data.
            if (!instruction.sources.empty() && instruction.sources[0].kind == ir::Operand::Kind::Special)
                return {.latency = static_cast<f32>(t.shared_latency)};
            return arithmetic(instruction, t);
        default: return {};
    }
}

f64 flops_of(const ir::Instruction& instruction) {
    const auto [m, n, k] = instruction.form->product.shape;
    if (instruction.form->multiplies_matrices) return 2.0 * m * n * k / kWarpSize;
    const std::string_view name = opcode_of(instruction);
    const Type type = instruction.modifiers.last_type;
    if (instruction.operation() != Operation::Compute || !isa::is_float(type)) return 0;
    return isa::info(type).elements * (is_among(name, {"fma", "mad"})          ? 2
                                       : is_among(name, {"add", "sub", "mul"}) ? 1
                                                                               : 0);
}

}  // namespace simt::timing
