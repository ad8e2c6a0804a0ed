#pragma once

#include "analysis/lineage/lineage.hpp"
#include "backend/compare/captured_launch.hpp"
#include "results/compare_request.hpp"

namespace simt::backend {

/// Judges each element in which the simulator's bytes differ from the GPU's, and groups them by verdict and type.
/// It does not fill in which thread wrote them.
std::vector<Difference> find_differences(const CapturedBuffer& buffer, const std::byte* simulated,
                                         analysis::Lineage& lineage, const analysis::LineTable& lines,
                                         const CompareRequest& request);

}  // namespace simt::backend
