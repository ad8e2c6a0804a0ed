// Starts programs that are already built, with libsimt.so in place of NVIDIA's runtime.
#pragma once

#include <string>
#include <string_view>

#include "toolchain/installation.hpp"
#include "toolchain/launch/process.hpp"

namespace simt::toolchain {

/// The command that runs a built program, or a script that starts such programs, on the simulator. It relies on
/// symbolic links that this function makes in `folder`. If the program cannot run that way, throws a Failure that says
/// how to rebuild it. Unless simt itself `needs_driver`, code that loads NVIDIA's driver is stopped and reported.
Command command_for_built_program(const std::string& path, const Installation& installation, const std::string& folder,
                                  bool needs_driver);

void write_executable(const std::string& path, std::string_view content);

}  // namespace simt::toolchain
