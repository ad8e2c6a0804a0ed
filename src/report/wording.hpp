// Formats numbers, shapes and lane masks for reports.
#pragma once

#include <string>

#include "simt/values.hpp"
#include "support/types.hpp"

namespace simt::report {

/// What every report says about its library calls.
inline constexpr const char* kLibraryCallCaveat =
    "Library calls have no counters and no predicted time, and they do not round as a GPU does.";

/// The role of the line that allocated the memory which a finding is about.
inline constexpr const char* kAllocationRole = "allocated here";

/// A quotient to at most one decimal place: "32", "4.5".
std::string ratio(u64 total, u64 count);

/// Formats a percentage, as in "45%", "0.3%" or "under 0.1%".
std::string percent(u64 part, u64 whole);

/// A grid or block size without its trailing 1s: "32x8".
std::string shape(Dim3 size);

/// Describes a mask as "lane 3" or "lanes 0-7, 16-23", or as "16 lanes" if the list would be long.
std::string lane_list(u32 mask);

}  // namespace simt::report
