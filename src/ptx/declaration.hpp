// Variables and parameters (PTX ISA, "State Spaces, Types, and Variables").
#pragma once

#include <vector>

#include "ptx/lexer.hpp"
#include "ptx/packed_table.hpp"
#include "ptx/syntax.hpp"

namespace simt::ptx {

/// Parses an optional linkage directive, such as `.visible` or `.extern`.
Linkage parse_linkage(Lexer& lexer);

/// Parses an optional `.attribute(...)`, and returns whether it has `.managed`.
bool parse_attributes(Lexer& lexer);

bool at_variable(const Lexer& lexer);

/// Parses one declaration, including its semicolon. With `tables`, the plain numbers of initialisers go there.
std::vector<Variable> parse_variables(Lexer& lexer, Linkage linkage, PackedTables* tables = nullptr);

/// Parses an optional list of parameters in parentheses.
std::vector<Variable> parse_parameters(Lexer& lexer);

}  // namespace simt::ptx
