// NVIDIA's own libraries and headers, which simt either replaces or cannot run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace simt::toolchain {

/// Whether `-lNAME` is one of NVIDIA's. None is linked: a program that does call a closed one hears so from the linker.
bool is_nvidia_library(std::string_view name);

/// Each NAME of a `-lNAME` that only runs on a real GPU.
std::vector<std::string> closed_library_names();

/// Its headers do not compile beside ours.
bool is_toolkit_include_dir(const std::string& dir);

/// Sentences that explain the symbols and headers that a failed compiler or linker missed. May be empty.
std::string explain_build_errors(std::string_view messages);

/// Why a built program that needs this shared library cannot run, or empty if the library is no obstacle.
std::string explain_needed_library(std::string_view file_name);

}  // namespace simt::toolchain
