// Starts programs with simt's libraries in place of NVIDIA's.
#pragma once

#include <string>
#include <string_view>

#include "toolchain/installation.hpp"
#include "toolchain/launch/process.hpp"

namespace simt::toolchain {

/// The command that runs a program, or a script that starts programs, with simt's loader. It relies on a symbolic link
/// that this function makes in `folder`. If the program cannot run that way, throws a Failure that says how to rebuild
/// it.
Command command_for_program(const std::string& path, const Installation& installation, const std::string& folder);

void write_executable(const std::string& path, std::string_view content);

}  // namespace simt::toolchain
