#pragma once

#include "engine/program.hpp"

namespace simt::engine {

/// The action for a load, store or atomic. Its slots are the results, the address, then the values.
Action access_action(const ir::Instruction& access, isa::VectorUnit unit);

}  // namespace simt::engine
