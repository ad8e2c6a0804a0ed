#pragma once

#include "analysis/check/finding_log.hpp"

namespace simt::analysis {

/// Reports lanes that leave the shared, constant or local array which their address was made from, and returns the
/// others. The engine reports those that leave the whole space.
isa::Mask check_array_bounds(FindingLog& file, const engine::WarpEvent& event, ir::Space space,
                             const device::WarpAccess& access, isa::Mask lanes);

}  // namespace simt::analysis
