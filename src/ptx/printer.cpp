#include <fmt/core.h>

#include "ptx/parser.hpp"

namespace simt::ptx {
namespace {

std::string print(const Operand& operand, char negation);

std::string print(const std::vector<Operand>& operands, std::string_view separator, char negation) {
    std::string text;
    for (const Operand& operand : operands) {
        if (&operand != operands.data()) text += separator;
        text += print(operand, negation);
    }
    return text;
}

std::string print(const Constant& constant) {
    if (constant.kind == Constant::Kind::Integer) return std::to_string(static_cast<s64>(constant.bits));
    const bool single = constant.kind == Constant::Kind::Float32;
    return single ? fmt::format("0f{:08X}", constant.bits) : fmt::format("0d{:016X}", constant.bits);
}

std::string print_name_and_offset(const Operand& operand) {
    const std::string offset = std::to_string(operand.offset);
    if (operand.name.empty()) return offset;
    if (operand.indexed) return operand.name + '[' + offset + ']';
    return operand.offset == 0 ? operand.name : operand.name + '+' + offset;
}

std::string print(const Operand& operand, char negation) {
    const std::string elements = print(operand.elements, operand.kind == Operand::Kind::Pair ? "|" : ", ", negation);
    switch (operand.kind) {
        case Operand::Kind::Name:
            return std::string(operand.negated ? 1 : 0, negation) + print_name_and_offset(operand);
        case Operand::Kind::Constant: return print(operand.constant);
        case Operand::Kind::Address:
            return '[' + print_name_and_offset(operand) + (elements.empty() ? "" : ", ") + elements + ']';
        case Operand::Kind::Vector: return '{' + elements + '}';
        case Operand::Kind::List: return '(' + elements + ')';
        case Operand::Kind::Pair: break;
    }
    return elements;
}

}  // namespace

std::string to_string(const Instruction& instruction) {
    // Only `vmad` can negate a number. In any other instruction, a negated operand is a predicate.
    const char negation = instruction.opcode.starts_with("vmad") ? '-' : '!';
    std::string text = instruction.guard ? '@' + print(*instruction.guard, '!') + ' ' : "";
    text += instruction.opcode;
    if (!instruction.operands.empty()) text += ' ' + print(instruction.operands, ", ", negation);
    return text;
}

}  // namespace simt::ptx
