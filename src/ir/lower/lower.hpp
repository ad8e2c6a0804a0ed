#pragma once

#include "ir/module.hpp"

namespace simt::ir {

/// The IR of a kernel and of all that it can call. It points into `module`.
/// Throws a Failure, InvalidPtx or Unsupported, that names the instruction and its source line.
Kernel lower(const Module& module, const ptx::Function& entry);

/// A listing, for tests and logs.
std::string to_string(const Kernel& kernel);

}  // namespace simt::ir
