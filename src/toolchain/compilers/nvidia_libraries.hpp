// What a program is linked with in place of NVIDIA's libraries. loader/nvidia_libraries.cpp lists those.
#pragma once

#include <string>

#include "loader/nvidia_libraries.hpp"
#include "toolchain/flags/flags.hpp"
#include "toolchain/installation.hpp"

namespace simt::toolchain {

/// Whether `dir` holds a CUDA toolkit's headers, which do not compile together with simt's.
bool is_toolkit_include_dir(const std::string& dir);

/// If `path` is one of NVIDIA's libraries, adds it to `flags` as if `-l` had named it, and returns true.
bool add_nvidia_library_file(Flags& flags, const std::string& path);

/// The library folders of the toolkit that `compiler` belongs to, or else of one whose nvcc is on PATH.
Arguments toolkit_library_dirs(const std::string& compiler);

/// The path of NVIDIA's own libNAME.so, or "" if it is in none of the folders.
std::string find_nvidia_library(std::string_view name, const Arguments& dirs);

/// The path of simt's library that has some or all of the library's functions, or "" if there is none.
std::string replacement_path(const loader::NvidiaLibrary& library, const Installation& installation);

/// The options that make a program start simt's loader even if it is run directly.
Arguments loader_options(const Installation& installation);

/// The compiler driver's options that stand for those of `flags.libraries` that are NVIDIA's.
Arguments nvidia_link_options(const Flags& flags, const Installation& installation, const std::string& compiler);

}  // namespace simt::toolchain
