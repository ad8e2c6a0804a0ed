// Asks the CUDA toolkit's assembler, ptxas, about a kernel.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "support/types.hpp"

namespace simt::toolchain {

struct PtxasInput {
    std::string_view ptx;
    std::string kernel;
    std::string architecture;  ///< Such as sm_90.
};

// These return nothing if ptxas is not installed or rejects the PTX. Answers are kept in the build cache.

/// How many registers ptxas gives each thread of the kernel.
std::optional<u32> assembled_registers(const PtxasInput& input);
/// The bytes of the stack frame of the kernel, and of each function that ptxas does not inline, by mangled name.
std::optional<std::map<std::string, u32>> assembled_frames(const PtxasInput& input, bool is_debug, bool is_relocatable);

}  // namespace simt::toolchain
