// Separate compilation. The runtime links device code, as PTX; the host's linker only decides which files take part.
#pragma once

#include <string>
#include <string_view>

#include "toolchain/compilers/recipe.hpp"

namespace simt::toolchain {

/// Each device function and variable is also a host symbol of this prefix, defined or needed. So any linker takes from
/// an archive the members that only device code needs, and says what is missing.
inline constexpr std::string_view kDeviceSymbolPrefix = "__simt_device_";

/// Makes the object file of a recipe, compiled with `-rdc=true` from the PTX at `ptx_path`, need no device link.
void complete_relocatable_object(const Job& job, const std::string& ptx_path, Recipe& recipe);

}  // namespace simt::toolchain
