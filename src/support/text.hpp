#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/types.hpp"

namespace simt {

/// The bytes that editors on Windows put at the start of a UTF-8 file.
inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

/// Formats a number in hexadecimal, as in "0x1f".
std::string hex(u64 value);

/// Formats a count with its noun in the singular or plural, as in "1 byte" and "2 bytes".
std::string counted(u64 count, std::string_view noun);

/// Splits `text` at each separator, and drops the empty pieces.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The C++ spelling of a symbol, or the symbol itself if it is not mangled.
std::string demangle(const std::string& symbol);

/// The bare name of a variable inside a function or a namespace, such as `tile`, given its mangled symbol.
std::string unqualified_name(const std::string& symbol);

/// A kernel's name as reports give it: demangled, with template arguments, without return type or parameters.
std::string kernel_display_name(const std::string& symbol);

}  // namespace simt
