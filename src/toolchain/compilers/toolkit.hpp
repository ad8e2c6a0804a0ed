// A folder in the shape of a CUDA toolkit, for builds that look for one: its nvcc is `simt cc`, its runtime libsimt.so.
#pragma once

#include <string>

#include "toolchain/builder.hpp"

namespace simt::toolchain {

/// Makes the folder, or brings up to date one that it made before. Throws a Failure if it holds anything else.
void make_toolkit(const std::string& folder, const Builder& builder);

/// What `nvcc --version` prints, in the words that builds look for.
std::string nvcc_banner(const Compiler& compiler);

/// The lines of `nvcc -v` from which CMake learns where a toolkit's parts are and how to link.
std::string describe_toolkit(const std::string& folder, const Builder& builder);

}  // namespace simt::toolchain
