// Serves simt_add_executable(), whose programs are linked by a command that CMake writes.
#pragma once

#include "toolchain/installation.hpp"
#include "toolchain/launch/process.hpp"

namespace simt::toolchain {

/// Runs a compiler driver's command that links with libsimt.so, but treats NVIDIA's libraries in it as `simt cc` does.
ExitStatus run_link_command(const Arguments& command, const Installation& installation);

}  // namespace simt::toolchain
