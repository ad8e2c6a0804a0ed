// Formats numbers, shapes and lane masks for reports.
#pragma once

#include <string>

#include "simt/values.hpp"
#include "support/types.hpp"

namespace simt::report {

/// A quotient to at most one decimal place: "32", "4.5".
std::string ratio(u64 total, u64 count);

/// "45%", "0.3%", "under 0.1%".
std::string percent(u64 part, u64 whole);

/// A grid or block size without its trailing 1s: "32x8".
std::string shape(Dim3 size);

/// "lane 3", "lanes 0-7, 16-23", or "16 lanes" if that would be long.
std::string lane_list(u32 mask);

}  // namespace simt::report
