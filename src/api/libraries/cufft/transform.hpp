#pragma once

#include "api/libraries/cufft/plan.hpp"

namespace simt::libraries::cufft {

/// Carries out a plan on host memory. It computes in double precision and rounds once. All of the input is read before
/// any output is written, so the two may overlap in any way.
void transform(const Plan& plan, const void* input, void* output, bool in_place, bool is_inverse);

}  // namespace simt::libraries::cufft
