#include "ptx/instruction.hpp"

#include "ptx/expression.hpp"

namespace simt::ptx {
namespace {

using Kind = Operand::Kind;

Operand parse_operand(Lexer& lexer);

Operand parse_group(Lexer& lexer, Kind kind, std::string_view close) {
    const Lexer::Nesting nesting(lexer);
    Operand group{.kind = kind};
    lexer.take();
    if (kind == Kind::List && lexer.accept(close)) return group;
    do {
        group.elements.push_back(parse_operand(lexer));
    } while (lexer.accept(","));
    lexer.expect(close);
    return group;
}

Operand parse_address(Lexer& lexer) {
    const Lexer::Nesting nesting(lexer);
    Operand address{.kind = Kind::Address};
    lexer.expect("[");
    if (at_name(lexer)) {
        address.name = lexer.take().text;
        address.offset = parse_offset(lexer);
    } else {
        address.offset = static_cast<s64>(parse_integer(lexer));
    }
    while (lexer.accept(",")) address.elements.push_back(parse_operand(lexer));
    lexer.expect("]");
    lexer.accept(".unified");
    return address;
}

Operand parse_name(Lexer& lexer, bool negated) {
    Operand operand{.name = std::string(lexer.take().text), .negated = negated};
    if (!lexer.accept("[")) {
        operand.offset = parse_offset(lexer);
        return operand;
    }
    if (at_name(lexer)) fail_unsupported(lexer.peek(), "an array index in a register; compute the address instead");
    operand.indexed = true;
    operand.offset = static_cast<s64>(parse_integer(lexer));
    lexer.expect("]");
    return operand;
}

Operand parse_single(Lexer& lexer) {
    if (at_name(lexer)) return parse_name(lexer, false);
    if (lexer.at("[")) return parse_address(lexer);
    if (lexer.at("{")) return parse_group(lexer, Kind::Vector, "}");
    if (lexer.at("!") || lexer.at("-")) {
        Lexer after_sign = lexer;
        after_sign.take();
        if (at_name(after_sign)) {
            lexer.take();
            return parse_name(lexer, true);
        }
    } else if (!lexer.at(Token::Kind::Number) && !lexer.at(Token::Kind::Word) && !lexer.at("(") && !lexer.at("+") &&
               !lexer.at("~")) {
        lexer.fail_expecting("an operand");
    }
    return {.kind = Kind::Constant, .constant = parse_constant(lexer)};
}

Operand parse_operand(Lexer& lexer) {
    Operand first = parse_single(lexer);
    if (!lexer.accept("|")) return first;
    if (!at_name(lexer)) lexer.fail_expecting("a predicate");
    return {.kind = Kind::Pair, .elements = {std::move(first), parse_name(lexer, false)}};
}

}  // namespace

std::optional<Operand> parse_guard(Lexer& lexer) {
    if (!lexer.accept("@")) return std::nullopt;
    const bool negated = lexer.accept("!");
    return Operand{.name = std::string(lexer.expect(Token::Kind::Word, "a predicate").text), .negated = negated};
}

Instruction parse_instruction(Lexer& lexer, const Token& opcode) {
    Instruction instruction{.opcode = std::string(opcode.text), .ptx_line = opcode.line};
    while (lexer.at(Token::Kind::Directive)) instruction.opcode += lexer.take().text;
    if (lexer.accept(";")) return instruction;

    // `(1)` is a list of arguments in a call, and a constant anywhere else.
    instruction.is_call = instruction.opcode == "call" || instruction.opcode.starts_with("call.");
    constexpr std::size_t kUsualOperands = 3;
    instruction.operands.reserve(kUsualOperands);
    do {
        const bool is_list = instruction.is_call && lexer.at("(");
        instruction.operands.push_back(is_list ? parse_group(lexer, Kind::List, ")") : parse_operand(lexer));
    } while (lexer.accept(","));
    if (!lexer.accept(";")) lexer.fail_expecting("',' or ';'");
    return instruction;
}

}  // namespace simt::ptx
