#include <fmt/core.h>

#include <stdexcept>

#include "ir/analysis/control_flow.hpp"
#include "ir/lower/passes.hpp"

namespace simt::ir {
namespace {

using isa::Operation;

bool is_valid(const Kernel& kernel, const Function& function, const Operand& operand) {
    switch (operand.kind) {
        case Operand::Kind::Register: {
            if (operand.index >= function.registers.size()) return false;
            const unsigned have = isa::bits_of(function.registers[operand.index].type);
            return have >= isa::bits_of(operand.type) && (have == 1) == (isa::bits_of(operand.type) == 1);
        }
        case Operand::Kind::Variable: return operand.index < kernel.variables.size();
        case Operand::Kind::Local:
            return operand.index < function.locals.size() &&
                   function.locals[operand.index].address + function.locals[operand.index].size <= function.frame_bytes;
        default: return true;
    }
}

bool have_types(const std::vector<Operand>& operands, const std::vector<isa::Type>& types) {
    return std::equal(
        operands.begin(), operands.end(), types.begin(), types.end(),
        [](const Operand& operand, isa::Type type) { return isa::storage_of(operand.type) == isa::storage_of(type); });
}

/// Says what is wrong with the instruction, or returns null.
const char* problem_with(const Kernel& kernel, const Function& function, const Instruction& instruction) {
    bool valid = true;
    instruction.for_each_input([&](const Operand& input) { valid &= is_valid(kernel, function, input); });
    for (const Operand& result : instruction.results) valid &= is_valid(kernel, function, result);
    if (!valid) return "an operand is out of range or of the wrong width";

    const bool has_handler =
        instruction.operation() == Operation::Compute || instruction.operation() == Operation::Collective;
    if (has_handler && !(have_types(instruction.results, instruction.form->results) &&
                         have_types(instruction.sources, instruction.form->sources))) {
        return "the operands are not those of the row";
    }
    for (const u32 target : instruction.targets) {
        if (target >= function.instructions.size()) return "a branch leaves the function";
    }
    if (instruction.reconvergence >= function.instructions.size())
        return "the reconvergence point is outside the function";
    if (instruction.callee.function >= kernel.functions.size()) return "the callee was not linked";
    if (&instruction == &function.instructions.back() && (instruction.guard || !leaves_function(instruction))) {
        return "lanes can run off the end";
    }
    return nullptr;
}

}  // namespace

void verify(const Kernel& kernel) {
    for (const Function& function : kernel.functions) {
        for (const Instruction& instruction : function.instructions) {
            if (const char* const problem = problem_with(kernel, function, instruction)) {
                throw std::logic_error(fmt::format("lowering broke instruction {} of {}: {}",
                                                   &instruction - function.instructions.data(), function.text->name,
                                                   problem));
            }
        }
    }
}

}  // namespace simt::ir
