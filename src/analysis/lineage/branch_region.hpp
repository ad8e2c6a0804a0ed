#pragma once

#include "analysis/check/kernel_facts.hpp"

namespace simt::analysis {

/// What the instructions between a branch and its rejoin point may write, whichever way a lane goes.
struct BranchRegion {
    BranchRegion(const KernelFacts& facts, engine::CodePoint branch);

    std::vector<ir::Operand> registers;
    std::vector<const ir::Array*> shared_arrays;
};

}  // namespace simt::analysis
