#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ptx/packed_table.hpp"
#include "ptx/syntax.hpp"

namespace simt::ptx {

/// Parses a module. Throws a Failure, InvalidPtx or Unsupported, that gives the position and what was expected there.
Module parse(std::string_view text);

/// Whole statements of a module, as offsets into its text.
struct Span {
    u32 begin = 0;
    u32 end = 0;
    u32 line = 1;  ///< That of `begin`.
};

/// Parses only these parts of a module. A part that begins at 0 has the `.version`.
Module parse_parts(std::string_view text, std::span<const Span> parts, PackedTables* tables = nullptr);

/// Prints the instruction as PTX, on one line, for messages and listings.
std::string to_string(const Instruction& instruction);

}  // namespace simt::ptx
