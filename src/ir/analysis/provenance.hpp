#pragma once

#include "ir/kernel.hpp"

namespace simt::ir {

/// Returns the offsets of the 64-bit kernel parameters that an access's address may be derived from. The access must be
/// in the kernel function itself. The list is empty if the address comes from elsewhere, or through memory or a call.
std::vector<u32> address_parameters(const Kernel& kernel, const Instruction& access);

}  // namespace simt::ir
