#pragma once

#include "ir/module.hpp"

namespace simt::ir {

/// Builds the IR of a kernel and of every function that it can call. The result points into `module`.
/// Throws a Failure, InvalidPtx or Unsupported, that names the instruction and its source line.
Kernel lower(Module& module, const ptx::Function& entry);

/// Whether a module may call this function without defining it, because the driver or the device runtime does.
bool is_built_in(const std::string& function);

/// Prints the IR, for tests and logs.
std::string to_string(const Kernel& kernel);

}  // namespace simt::ir
