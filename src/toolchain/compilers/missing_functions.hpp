// Stubs for the functions of closed libraries that simt lacks. A program that names one links, and fails by name only
// if it calls it.
#pragma once

#include <string>

#include "loader/nvidia_libraries.hpp"
#include "toolchain/flags/flags.hpp"
#include "toolchain/installation.hpp"

namespace simt::toolchain {

/// Whether one of `flags.libraries` is such a library.
bool may_need_stubs(const Flags& flags);

/// C source with the stubs that `objects`, and the libraries in `flags`, need.
std::string stubs_for_program(const Arguments& objects, const Flags& flags, const Installation& installation);

/// C source with the stubs for all of NVIDIA's library at `path`, for a link that simt does not see.
std::string stubs_for_library(const std::string& path, const Installation& installation);

}  // namespace simt::toolchain
