#pragma once

#include "engine/observer.hpp"

namespace simt::analysis {

/// The lanes of an access that lie inside one allocation, or inside the block's shared memory.
struct Target {
    const engine::Moment& moment;
    const device::WarpAccess& access;
    isa::Mask lanes = 0;
    ir::Space space = ir::Space::Global;
    Address begin = 0;
    const std::byte* bytes = nullptr;  ///< From `begin` on, as they are before the access.
    u8* marks = nullptr;               ///< As memory::Allocation::marks.

    u64 offset(unsigned lane) const { return access.addresses[lane] - begin; }
};

}  // namespace simt::analysis
