// Changes the source files that a module's `.file` directives name.
#pragma once

#include <functional>
#include <string>

namespace simt::ptx {

/// Replaces each path with what `rename` returns for it. No line moves. Throws a Failure for text that is not PTX.
std::string with_files_renamed(std::string text, const std::function<std::string(const std::string&)>& rename);

}  // namespace simt::ptx
