#pragma once

#include <string>
#include <string_view>

namespace simt::toolchain {

/// Sentences that explain the symbols and headers that a failed compiler or linker missed. May be empty.
std::string explain_build_errors(std::string_view messages);

}  // namespace simt::toolchain
