#include <fmt/core.h>

#include "ir/lower/lower.hpp"
#include "support/text.hpp"

namespace simt::ir {
namespace {

std::string to_string(const Kernel& kernel, const Function& function, const Operand& operand) {
    const auto address = [&](const Variable& variable) {
        return fmt::format("{}@{}", variable.name, hex(variable.address + operand.value));
    };
    switch (operand.kind) {
        case Operand::Kind::Register: return (operand.negated ? "!" : "") + function.registers[operand.index].name;
        case Operand::Kind::Constant: return hex(operand.value & isa::low_bits(isa::bits_of(operand.type)));
        case Operand::Kind::Special: return std::string(name_of(static_cast<Special>(operand.index)));
        case Operand::Kind::Variable: return address(kernel.variables[operand.index]);
        case Operand::Kind::Local: return address(function.locals[operand.index]);
        default: return "_";
    }
}

std::string to_string(const Kernel& kernel, const Function& function, const Instruction& instruction) {
    std::string line;
    const auto append = [&](const std::vector<Operand>& operands) {
        for (const Operand& operand : operands) line += ' ' + to_string(kernel, function, operand);
    };
    if (instruction.guard) line += " @" + to_string(kernel, function, *instruction.guard);
    append(instruction.results);
    line += fmt::format("{}{}", instruction.results.empty() ? " " : " = ",
                        instruction.text != nullptr && !instruction.is_micro_op ? instruction.text->opcode
                                                                                : isa::name_of(instruction.opcode()));
    append(instruction.sources);
    if (instruction.offset != 0) line += fmt::format(" {:+}", instruction.offset);
    for (const u32 target : instruction.targets) line += fmt::format(" to {}", target);
    if (instruction.reconvergence) line += fmt::format(" reconverges at {}", *instruction.reconvergence);
    return line;
}

}  // namespace

std::string to_string(const Kernel& kernel) {
    std::string listing;
    for (const Function& function : kernel.functions) {
        listing += function.text->name + ":\n";
        for (std::size_t i = 0; i < function.instructions.size(); ++i) {
            listing += fmt::format("  {}:{}\n", i, to_string(kernel, function, function.instructions[i]));
        }
    }
    return listing;
}

}  // namespace simt::ir
