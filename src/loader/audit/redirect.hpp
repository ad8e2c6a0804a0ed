// Sends an object's uses of NVIDIA's functions to thunks. The object must be mapped but not yet relocated.
#pragma once

#include <elf.h>

namespace simt::loader {

/// `name` is the object's path, or "" for the program itself. `base` is where it is loaded.
void redirect_functions(const char* name, Elf64_Addr base);

}  // namespace simt::loader
