#pragma once

#include "support/types.hpp"

namespace simt::timing {

/// Maps a number to one of `buckets`. Like the hashes with which a GPU picks a cache set, an L2 slice or a DRAM
/// channel, it spreads numbers evenly whatever their stride.
inline u64 hash_to_bucket(u64 number, u64 buckets) {
    number *= 0x9e3779b97f4a7c15;
    return ((number ^ number >> 29) * 0xbf58476d1ce4e5b9 >> 32) * buckets >> 32;
}

}  // namespace simt::timing
