#pragma once

#include "engine/compile/program.hpp"

namespace simt::engine {

/// The action for a load, store or atomic. Its slots are the results, the address, then the values.
/// With `whole`, each lane's vector moves at once, as on a GPU: CUB's scans put a flag and its value in one.
Action access_action(const ir::Instruction& access, bool whole, isa::VectorUnit unit);

}  // namespace simt::engine
