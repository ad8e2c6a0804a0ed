#pragma once

#include <optional>
#include <string>

#include "support/types.hpp"

namespace simt::toolchain {

/// The registers that the toolkit's assembler gives each thread of a kernel, for a compute capability such as 90.
/// Nothing if there is no assembler on PATH, or it refuses the PTX. Answers are kept in the build cache.
std::optional<u32> assembled_registers(std::string_view ptx, const std::string& kernel, u32 architecture);

}  // namespace simt::toolchain
