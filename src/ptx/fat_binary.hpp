// Finds the PTX in the device code that a program registers with the runtime.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "support/types.hpp"

namespace simt::ptx {

/// The PTX behind the argument of `__cudaRegisterFatBinary`. That is the program's own data, and the sizes in it are
/// trusted. PTX text in place of a fat binary must end with a zero byte.
std::string registered_ptx(const void* wrapper, u32 max_target);

/// Whether that PTX is one of several units, which are yet to be linked.
bool awaits_linking(const void* wrapper);

/// The PTX in `image`, which is a fat binary or the text itself. Of several, the one with the highest target not above
/// `max_target` (90 for sm_90), else the lowest. Throws a Failure if there is none or the image is damaged.
std::string extract_ptx(std::span<const std::byte> image, u32 max_target);

}  // namespace simt::ptx
