// Finds the PTX in the device code that a program registers with the runtime.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "support/types.hpp"

namespace simt::ptx {

/// Returns the PTX for the argument of `__cudaRegisterFatBinary`. That is the program's own data, so the sizes in it
/// are trusted. If it holds PTX text instead of a fat binary, the text must end with a zero byte.
std::string registered_ptx(const void* wrapper, u32 max_target);

/// Whether the registered code is relocatable (`-rdc=true`), and still has to be linked with that of other files.
bool awaits_linking(const void* wrapper);

/// Returns the PTX in `image`, which is a fat binary or the text itself. If there are several, it takes the highest
/// target that is not above `max_target` (90 for sm_90), or else the lowest. Throws a Failure if there is no PTX or the
/// image is damaged.
std::string extract_ptx(std::span<const std::byte> image, u32 max_target);

}  // namespace simt::ptx
