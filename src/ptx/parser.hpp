#pragma once

#include <string>
#include <string_view>

#include "ptx/syntax.hpp"

namespace simt::ptx {

/// Parses a module. Throws a Failure, InvalidPtx or Unsupported, that gives the position and what was expected there.
Module parse(std::string_view text);

/// Prints the instruction as PTX, on one line, for messages and listings.
std::string to_string(const Instruction& instruction);

}  // namespace simt::ptx
