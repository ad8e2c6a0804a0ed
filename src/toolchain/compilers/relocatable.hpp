// Separate compilation (-rdc=true). The runtime links the PTX; the host's linker only decides which files take part.
#pragma once

#include <string>
#include <string_view>

#include "toolchain/compilers/recipe.hpp"

namespace simt::toolchain {

/// An object file defines or references a host symbol with this prefix for each of its device functions and variables.
/// The host's linker therefore pulls in the archive members that only device code needs, and reports missing symbols.
inline constexpr std::string_view kDeviceSymbolPrefix = "__simt_device_";

/// Adds a step to a recipe that compiles with `-rdc=true`, after which its object file needs no device link step.
/// `ptx_path` is where the recipe writes its PTX.
void complete_relocatable_object(const Job& job, const std::string& ptx_path, Recipe& recipe);

}  // namespace simt::toolchain
