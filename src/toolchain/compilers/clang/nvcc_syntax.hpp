// Rewrites syntax that nvcc accepts and clang does not.
#pragma once

#include <string>
#include <string_view>

namespace simt::toolchain {

/// Returns the source with these changes, and with all other code on the line where it was:
///  - `kernel << <grid, block >> > ()`, as Visual Studio formats a launch, gets `<<<` and `>>>`.
///  - `__shared__ alignas(16)` becomes `alignas(16) __shared__`. So it is for `[[...]]` and the other qualifiers.
///  - `%laneid` becomes `%%laneid` in an `asm` statement that has operands.
std::string rewrite_nvcc_syntax(std::string_view source);

}  // namespace simt::toolchain
