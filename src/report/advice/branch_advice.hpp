// What the masks of a divergent branch say about it.
#pragma once

#include "report/advice/access_advice.hpp"
#include "results/trace.hpp"

namespace simt::report {

/// Whether the lanes part at one place in each row of threads, as they do at a bounds test or `if (lane == 0)`.
bool splits_at_an_edge(const BranchSample& sample, Dim3 block);

Advice explain_divergence(const BranchSample& sample, Dim3 block);

}  // namespace simt::report
