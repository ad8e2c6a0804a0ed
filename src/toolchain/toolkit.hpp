// Makes a folder with the layout of a CUDA toolkit, for builds that look for one. Its nvcc runs `simt cc`, and its
// runtime library is libsimt.so.
#pragma once

#include <string>

#include "toolchain/builder.hpp"

namespace simt::toolchain {

/// Makes the folder, or updates one that it made before. Throws a Failure if the folder holds anything else.
void make_toolkit(const std::string& folder, const Builder& builder);

/// The output of `simt cc --version`, which has the phrases of nvcc's that build systems search for.
std::string nvcc_banner(const Compiler& compiler);

/// The lines of `nvcc -v` from which CMake learns where the headers and libraries are, and how to link.
std::string describe_toolkit(const std::string& folder, const Builder& builder);

}  // namespace simt::toolchain
