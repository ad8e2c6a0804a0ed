// Visual Studio's formatter writes a launch as `kernel << <grid, block >> > ()`. nvcc reads that; clang does not.
#pragma once

#include <string>

namespace simt::toolchain {

/// `source` with the brackets of each launch closed up. Everything else keeps its line and column.
std::string close_up_launch_brackets(std::string source);

}  // namespace simt::toolchain
