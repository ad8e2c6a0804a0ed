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

/// How many such blocks one SM holds at once.
u32 blocks_per_sm(const Description& device, const BlockShape& block);

}  // namespace simt::device
