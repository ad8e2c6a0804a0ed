// Instructions and their operands (PTX ISA, "Instruction Operands").
#pragma once

#include "ptx/lexer.hpp"
#include "ptx/syntax.hpp"

namespace simt::ptx {

/// The `@%p` or `@!%p` before an opcode, if there is one.
std::optional<Operand> parse_guard(Lexer& lexer);

/// The rest of an instruction, through its semicolon. Only its end tells an opcode from a label, so the caller has
/// taken that already.
Instruction parse_instruction(Lexer& lexer, const Token& opcode);

}  // namespace simt::ptx
