// Programs that are already built.
#pragma once

#include <string>
#include <string_view>

#include "toolchain/installation.hpp"
#include "toolchain/launch/process.hpp"

namespace simt::toolchain {

/// The command that runs a built program, or a script that starts some, on the simulator. It relies on links that it
/// makes in `folder`. Throws a Failure that says how to rebuild a program that cannot be run so.
/// Unless simt itself `needs_driver`, whatever reaches for NVIDIA's is stopped and reported.
Command command_for_built_program(const std::string& path, const Installation& installation, const std::string& folder,
                                  bool needs_driver);

void write_executable(const std::string& path, std::string_view content);

}  // namespace simt::toolchain
