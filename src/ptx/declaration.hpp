// Variables and parameters (PTX ISA, "State Spaces, Types, and Variables").
#pragma once

#include <vector>

#include "ptx/lexer.hpp"
#include "ptx/syntax.hpp"

namespace simt::ptx {

/// `.visible`, `.extern` and the like, if there is one.
Linkage parse_linkage(Lexer& lexer);

/// Any `.attribute(...)`. True if it holds `.managed`.
bool parse_attributes(Lexer& lexer);

bool at_variable(const Lexer& lexer);

/// One declaration, through its semicolon.
std::vector<Variable> parse_variables(Lexer& lexer, Linkage linkage);

/// A list in parentheses, if there is one.
std::vector<Variable> parse_parameters(Lexer& lexer);

}  // namespace simt::ptx
