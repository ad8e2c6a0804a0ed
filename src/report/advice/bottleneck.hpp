// A profile in words.
#pragma once

#include <string>

#include "results/profile.hpp"

namespace simt::report {

/// What limits the launch, in a sentence.
std::string bottleneck(const LaunchProfile& profile);

/// "waiting for global or local memory"
const char* state_in_words(WarpState state);
/// "DRAM"
const char* resource_in_words(Resource resource);

/// "8 blocks per SM (64 of 64 warps), limited by warps; 16 registers per thread"
std::string describe(const Occupancy& occupancy);

/// "27.3 µs"
std::string duration(f64 nanoseconds);
/// "45%"
std::string share(f64 fraction);

f64 total(const WarpCycles& cycles);
/// Where most of the time goes, other than to issuing.
WarpState main_stall(const WarpCycles& cycles);
/// By the time that warps spend on them, the longest first.
std::vector<const LineCycles*> costliest_lines(const LaunchProfile& profile);

}  // namespace simt::report
