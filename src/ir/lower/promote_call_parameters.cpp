// PTX passes arguments through `.param` variables. Most hold one scalar, and are much faster as registers.
#include "ir/lower/passes.hpp"

namespace simt::ir {
namespace {

using isa::Operation;

bool is_local(const Operand& operand) { return operand.kind == Operand::Kind::Local; }

/// Whether the instruction reads the start of a variable of `size` bytes, or writes all of it.
bool is_plain_access(const Instruction& instruction, u64 size) {
    const bool scalar = instruction.offset == 0 && instruction.results.size() + instruction.sources.size() == 2;
    const unsigned width = isa::bytes_of(instruction.modifiers.last_type);
    if (instruction.operation() == Operation::Load) return scalar && width <= size;
    return instruction.operation() == Operation::Store && scalar && width == size;
}

std::vector<bool> find_promotable(const Function& function) {
    std::vector<bool> promotable;
    for (const Variable& local : function.locals)
        promotable.push_back(local.is_call_parameter && (local.size == 4 || local.size == 8));
    for (const Instruction& instruction : function.instructions) {
        if (instruction.operation() == Operation::Call) continue;
        for (const Operand& source : instruction.sources) {
            if (!is_local(source)) continue;
            const bool is_address = &source == instruction.sources.data();
            if (!is_address || !is_plain_access(instruction, function.locals[source.index].size))
                promotable[source.index] = false;
        }
    }
    return promotable;
}

/// A narrow load extends its value, as does a conversion from a type to itself.
isa::Mnemonic move_for(isa::Type type) {
    using enum isa::Type;
    const unsigned bits = isa::bits_of(type);
    if (bits >= 32) return {isa::Opcode::Mov, bits == 32 ? B32 : B64};
    const isa::Type extended = isa::is_signed(type) ? type : bits == 8 ? U8 : U16;
    return {isa::Opcode::Cvt, extended, extended};
}

void turn_into_move(Instruction& access, Operand holder) {
    const isa::Type type = access.modifiers.last_type;
    const isa::Match move = isa::look_up(move_for(type));
    holder.type = type;
    if (access.operation() == Operation::Load) {
        access.sources = {holder};
    } else {
        access.results = {holder};
        access.sources.erase(access.sources.begin());
    }
    access.form = move.forms.front();
    access.modifiers = move.modifiers;
    access.space = Space::Generic;
}

}  // namespace

void promote_call_parameters(Function& function) {
    const std::vector<bool> promotable = find_promotable(function);
    std::vector<Operand> holders(function.locals.size());
    u64 frame_bytes = 0;
    for (std::size_t i = 0; i < function.locals.size(); ++i) {
        Variable& local = function.locals[i];
        if (promotable[i]) {
            const isa::Type type = local.size == 4 ? isa::Type::B32 : isa::Type::B64;
            holders[i] = {
                .kind = Operand::Kind::Register, .type = type, .index = static_cast<u32>(function.registers.size())};
            function.registers.push_back({local.name, type});
            local.size = 0;
        }
        // Close the gaps that promoted variables leave. A variable's old offset is a multiple of its alignment.
        const u64 alignment =
            local.address == 0 ? 1 : std::min<u64>(local.address & -local.address, function.frame_alignment);
        local.address = local.size == 0 ? frame_bytes : align_up(frame_bytes, alignment);
        frame_bytes = local.address + local.size;
    }
    function.frame_bytes = static_cast<u32>(frame_bytes);

    const auto is_promoted = [&](const Operand& operand) { return is_local(operand) && promotable[operand.index]; };
    const auto replace_in = [&](std::vector<Operand>& operands) {
        for (Operand& operand : operands) {
            if (is_promoted(operand)) operand = holders[operand.index];
        }
    };
    replace_in(function.parameters);
    replace_in(function.results);
    for (Instruction& instruction : function.instructions) {
        if (instruction.operation() == Operation::Call) {
            replace_in(instruction.sources);
            replace_in(instruction.results);
        } else if (!instruction.sources.empty() && is_promoted(instruction.sources[0])) {
            turn_into_move(instruction, holders[instruction.sources[0].index]);
        }
    }
}

}  // namespace simt::ir
