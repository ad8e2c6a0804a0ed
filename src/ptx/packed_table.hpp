// Reads the numbers of a large initialiser straight into bytes, where a syntax tree would take 80 bytes for each.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "support/types.hpp"

namespace simt::ptx {

class Lexer;

/// The first bytes of variables, by name. A value that is not a plain number is zero here, and is in
/// Variable::initialiser as usual.
using PackedTables = std::map<std::string, std::string>;

/// Takes up to `limit` plain numbers that are each followed by a comma, and returns how many it took. They are stored
/// in `table` as scalars of `type`, from scalar `index` on.
u64 pack_numbers(Lexer& lexer, std::string_view type, u64 index, u64 limit, std::string& table);

}  // namespace simt::ptx
