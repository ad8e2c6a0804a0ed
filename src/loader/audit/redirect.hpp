// Sends an object's uses of NVIDIA's functions to thunks. The object must be mapped but not yet relocated.
#pragma once

#include <link.h>

namespace simt::loader {

void redirect_functions(const link_map& object);

}  // namespace simt::loader
