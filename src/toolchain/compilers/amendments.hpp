// Spellings that nvcc reads and clang does not. Everything around them keeps its line.
#pragma once

#include <string>

namespace simt::toolchain {

/// Visual Studio's formatter writes a launch as `kernel << <grid, block >> > ()`.
std::string close_up_launch_brackets(std::string source);

/// Makes `alignas(16) __shared__` of `__shared__ alignas(16)`.
std::string put_alignment_first(std::string source);

/// Makes `%%laneid` of `%laneid` in an `asm` statement that has operands.
std::string escape_register_names(std::string source);

}  // namespace simt::toolchain
