#pragma once

#include "ir/kernel.hpp"

namespace simt::ir {

/// Which 64-bit values among the kernel's parameters, by offset, an access in the kernel itself may take its address
/// from. Empty if the address comes from elsewhere, or through memory or a call.
std::vector<u32> parameters_behind(const Kernel& kernel, const Instruction& access);

}  // namespace simt::ir
