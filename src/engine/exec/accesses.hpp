// The interpreter's loads, stores and atomics.
#pragma once

#include "engine/compile/program.hpp"

namespace simt::engine {

/// The handler for a load, store or atomic. Its slots are the results, the address, then the values.
///
/// With `indivisible`, each lane's vector is moved in one host access, as on a GPU. CUB's scans rely on that: they put
/// a flag and its value in one vector.
WarpHandler access_handler(const ir::Instruction& access, bool indivisible, isa::VectorUnit unit);

}  // namespace simt::engine
