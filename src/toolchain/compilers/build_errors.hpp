#pragma once

#include <string>
#include <string_view>

namespace simt::toolchain {

/// Reads the messages of a failed compiler or linker, and returns hints to print after them, such as which library a
/// missing symbol or header belongs to. The result is empty if there are none.
std::string explain_build_errors(std::string_view messages);

}  // namespace simt::toolchain
