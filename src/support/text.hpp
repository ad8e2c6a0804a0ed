#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/types.hpp"

namespace simt {

/// What editors on Windows put at the start of a UTF-8 file.
inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

/// "0x1f".
std::string hex(u64 value);

/// "1 byte", "2 bytes".
std::string counted(u64 count, std::string_view noun);

/// The non-empty pieces of `text` between separators.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The C++ spelling of a symbol, or the symbol itself if it is not mangled.
std::string demangle(const std::string& symbol);

/// `tile`, from the symbol of a variable inside a function or a namespace.
std::string unqualified_name(const std::string& symbol);

/// A kernel's name as reports give it: demangled, with template arguments, without return type or parameters.
std::string kernel_display_name(const std::string& symbol);

}  // namespace simt
