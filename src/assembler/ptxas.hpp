// Asks the CUDA toolkit's assembler, ptxas, about a kernel.
#pragma once

#include <optional>
#include <string>

#include "support/types.hpp"

namespace simt::toolchain {

/// How many registers ptxas gives each thread of a kernel, for a compute capability such as 90. Returns nothing if
/// ptxas is not on PATH or rejects the PTX. Answers are kept in the build cache.
std::optional<u32> assembled_registers(std::string_view ptx, const std::string& kernel, u32 architecture);

}  // namespace simt::toolchain
