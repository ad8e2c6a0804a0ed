#pragma once

#include "device/description.hpp"

namespace simt::device {

struct BlockShape {
    u32 threads = 0;
    u32 registers_per_thread = 0;
    u32 shared_bytes = 0;  ///< Static and dynamic, without the driver's share.
};

/// What a block takes of an SM, after the hardware's rounding.
SmResources footprint(const Description& device, const BlockShape& block);

/// An SM divides its memory between shared and cache in steps, and always leaves room for `block_bytes`.
/// `carveout_percent` is how much of the SM's shared memory the kernel would have as such, and not as L1 cache.
u32 shared_capacity(const Description& device, u32 carveout_percent, u32 block_bytes);

struct Residency {
    u32 blocks = 0;               ///< That one SM holds at once; 0 if the block is beyond the device.
    const char* limited_by = "";  ///< `warps`, `blocks`, `registers` or `shared`; the first, in a tie.
};

Residency residency(const Description& device, const BlockShape& block, u32 carveout_percent = 100);

inline u32 blocks_per_sm(const Description& device, const BlockShape& block, u32 carveout_percent = 100) {
    return residency(device, block, carveout_percent).blocks;
}

/// The largest block for whose threads there are enough registers.
u32 max_threads_per_block(const Description& device, u32 registers_per_thread);

}  // namespace simt::device
