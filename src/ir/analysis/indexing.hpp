#pragma once

#include "ir/analysis/invariants.hpp"

namespace simt::ir {

/// Finds accesses to `array[index]`, where the array is a kernel's argument or a variable, and the 32-bit index is
/// widened and added for them alone. That arithmetic then runs Never. Each access gets the index in its address's
/// place, and two more sources at the end: the array, and the element's size.
void fuse_indexing(Schedule& schedule);

}  // namespace simt::ir
