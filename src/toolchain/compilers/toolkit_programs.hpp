// Finding the programs of the CUDA toolkit, which pip can also install.
#pragma once

#include <string>

#include "toolchain/launch/process.hpp"

namespace simt::toolchain {

inline constexpr const char* kCompilerVariable = "SIMT_COMPILER";

/// The programs of that name that NVIDIA's Python packages have installed.
Arguments find_packaged_programs(const std::string& name);

/// All programs of that name: those on PATH, then those beside the compiler, then those in Python's packages.
Arguments find_toolkit_programs(const std::string& name);

}  // namespace simt::toolchain
