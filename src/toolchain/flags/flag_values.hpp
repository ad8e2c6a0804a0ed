// How nvcc reads the lists in its flags' values.
#pragma once

#include <string_view>

#include "toolchain/launch/process.hpp"

namespace simt::toolchain {

/// The pieces between `separators` that are not quoted or escaped, with quotes and escapes removed.
Arguments split_words(std::string_view text, std::string_view separators);

/// Splits `list` at its commas, as nvcc does, unless the whole of it is a path that exists.
void add_paths(Arguments& paths, const std::string& list);

bool starts_with_macro_name(std::string_view text);

/// `A=1,B=2` is two definitions. A comma that is escaped, quoted, in brackets or not followed by a name is part
/// of the value.
Arguments split_definitions(std::string_view text);

}  // namespace simt::toolchain
