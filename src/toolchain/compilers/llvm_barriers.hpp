// Keeps the optimiser of clang before 16 from moving memory accesses across barriers.
#pragma once

#include <string>
#include <string_view>

namespace simt::toolchain {

/// Those versions assume that no intrinsic changes a variable whose address is never taken, and so may read a
/// `__shared__` scalar before the `__syncthreads()` that publishes it. Returns the textual, unoptimised LLVM module
/// with an empty `asm` that clobbers memory on each side of every barrier and fence.
std::string pin_accesses_at_barriers(std::string_view module);

}  // namespace simt::toolchain
