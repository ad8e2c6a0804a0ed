// Figures as reports word them.
#pragma once

#include <string>

#include "simt/values.hpp"
#include "support/types.hpp"

namespace simt::report {

/// "32", "4.5": a quotient, to one decimal place.
std::string ratio(u64 total, u64 count);

/// "45%", "0.3%", "under 0.1%".
std::string percent(u64 part, u64 whole);

/// "32x8", without the axes of length 1 at its end.
std::string shape(Dim3 size);

/// "lane 3", "lanes 0-7, 16-23", or "16 lanes" if that would be long.
std::string lane_list(u32 mask);

}  // namespace simt::report
