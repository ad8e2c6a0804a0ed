#pragma once

#include "ir/analysis/invariants.hpp"

namespace simt::ir {

/// Folds address arithmetic into accesses of the form `array[index]`, so that the JIT can work on 32-bit indices. The
/// array must be a kernel argument or a variable, and the widened index and the sum must have no other use. Those two
/// instructions are then scheduled Never. The access gets the index in place of its address, and two more sources at
/// the end: the array and the size of an element.
void fuse_indexing(OptimisedFunction& optimised);

}  // namespace simt::ir
