// Occupancy: how many blocks of a kernel fit on one SM.
#pragma once

#include "device/description.hpp"

namespace simt::device {

struct BlockShape {
    u32 threads = 0;
    u32 registers_per_thread = 0;
    u32 shared_bytes = 0;  ///< Static plus dynamic, without the bytes that the driver reserves.
};

/// The resources that a block uses, rounded up to the hardware's allocation units.
SmResources footprint(const Description& device, const BlockShape& block);

/// How much of an SM's memory is configured as shared memory rather than L1 cache. The hardware offers a few sizes, and
/// picks the smallest that covers both the preferred carveout and one block of `block_bytes`.
u32 shared_capacity(const Description& device, u32 carveout_percent, u32 block_bytes);

struct Residency {
    u32 blocks = 0;  ///< Resident blocks per SM; 0 if the block does not fit at all.
    /// The limiting resource: "warps", "blocks", "registers" or "shared". The first of these wins a tie.
    const char* limited_by = "";
};

Residency residency(const Description& device, const BlockShape& block, u32 carveout_percent = 100);

inline u32 blocks_per_sm(const Description& device, const BlockShape& block, u32 carveout_percent = 100) {
    return residency(device, block, carveout_percent).blocks;
}

/// The largest block size that the register file allows.
u32 max_threads_per_block(const Description& device, u32 registers_per_thread);

}  // namespace simt::device
