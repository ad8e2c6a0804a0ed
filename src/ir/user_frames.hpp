#pragma once

#include <vector>

#include "ptx/syntax.hpp"
#include "simt/values.hpp"

namespace simt::ir {

/// The lines of the user's code that an instruction was compiled from and inlined into, innermost first. A Python
/// kernel that comes wholly from an installed package has none, and gives its own outermost line instead.
std::vector<SourceLocation> user_frames(const ptx::Module& module, const ptx::Function& function,
                                        const ptx::Instruction& instruction);

}  // namespace simt::ir
