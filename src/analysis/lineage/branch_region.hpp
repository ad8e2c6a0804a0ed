#pragma once

#include "analysis/check/kernel_facts.hpp"

namespace simt::analysis {

/// What the instructions between a branch and its rejoin point may write, whichever way a lane goes.
struct BranchRegion {
    BranchRegion(const KernelFacts& facts, engine::CodePoint branch);

    std::vector<ir::Operand> registers;
    std::vector<const ir::Array*> shared_arrays;
    bool may_leave = false;  ///< Then all that follows depends on the branch.
};

}  // namespace simt::analysis
