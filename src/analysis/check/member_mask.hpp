#pragma once

#include "analysis/check/check_context.hpp"

namespace simt::analysis {

/// Reports the lanes that run a warp-level instruction with a member mask that leaves them out.
void check_member_mask(CheckContext& context, const engine::WarpEvent& event);

}  // namespace simt::analysis
