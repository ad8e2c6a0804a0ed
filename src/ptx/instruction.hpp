// Instructions and their operands (PTX ISA, "Instruction Operands").
#pragma once

#include "ptx/lexer.hpp"
#include "ptx/syntax.hpp"

namespace simt::ptx {

/// Parses the `@%p` or `@!%p` before an opcode, if there is one.
std::optional<Operand> parse_guard(Lexer& lexer);

/// Parses the rest of an instruction, including its semicolon. The caller has already consumed the opcode, because only
/// the token after it tells an opcode from a label.
Instruction parse_instruction(Lexer& lexer, const Token& opcode);

}  // namespace simt::ptx
