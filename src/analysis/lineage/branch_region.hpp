#pragma once

#include "analysis/check/kernel_facts.hpp"

namespace simt::analysis {

/// What the instructions between a branch and its reconvergence point may write, on any path. All of it is
/// control-dependent on the branch.
struct BranchRegion {
    BranchRegion(const KernelFacts& facts, engine::CodePoint branch);

    std::vector<ir::Operand> registers;
    std::vector<const ir::Array*> shared_arrays;
    bool may_leave = false;  ///< Some path returns or exits, so everything after the region depends on the branch too.
};

}  // namespace simt::analysis
