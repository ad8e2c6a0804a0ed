// Literals and constant expressions (PTX ISA, "Constants").
#pragma once

#include <string_view>

#include "ptx/lexer.hpp"
#include "ptx/syntax.hpp"

namespace simt::ptx {

/// Whether the next token is a name, and so not the start of a constant.
bool at_name(const Lexer& lexer);

Constant parse_constant(Lexer& lexer);

/// Parses a constant expression that must be an integer.
u64 parse_integer(Lexer& lexer);

/// Parses the `+ 8` or `- 8` that may follow a name. Returns 0 if there is none.
s64 parse_offset(Lexer& lexer);

/// Parses one integer literal, such as the argument of a directive. `description` names it in an error.
u32 parse_count(Lexer& lexer, std::string_view description);

}  // namespace simt::ptx
