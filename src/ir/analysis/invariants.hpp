#pragma once

#include <functional>
#include <set>

#include "ir/kernel.hpp"

namespace simt::ir {

/// When an instruction needs to run.
enum class When : u8 {
    Always,
    Once,   ///< A thread gets the same result in every block, so the blocks that use one set of registers share it.
    Never,  ///< Its uses read its sources instead.
};

/// A function with the same instructions at the same indices, arranged to run fast.
struct Schedule {
    Function function;
    std::vector<When> when;
    std::set<u32> indexed;  ///< The accesses that fuse_indexing() has changed.
};

/// Finds the kernel's instructions that depend only on constants, parameters and the thread's index.
/// In a device function every instruction runs Always, as does one that `must_stay`.
Schedule hoist_invariants(const Kernel& kernel, const Function& function,
                          const std::function<bool(const Instruction&)>& must_stay);

}  // namespace simt::ir
