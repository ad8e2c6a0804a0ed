#pragma once

#include "engine/observer.hpp"

namespace simt::analysis {

/// An address for a block's shared memory that is unlike any other block's, and any in global memory.
constexpr Address cluster_address(u64 block, Address address) {
    constexpr Address kFirst = Address{1} << 56;
    return kFirst + block * isa::kClusterStride + address;
}

/// The lanes of an access that lie inside one allocation, or inside the block's shared memory.
struct Target {
    const engine::WarpEvent& event;
    const device::WarpAccess& access;
    isa::Mask lanes = 0;
    ir::Space space = ir::Space::Global;
    Address begin = 0;
    const std::byte* bytes = nullptr;  ///< From `begin` on, as they are before the access.
    u8* marks = nullptr;               ///< As memory::Allocation::shadow.
    /// Shared memory that no other block can reach. That of a cluster's blocks has addresses from cluster_address().
    bool is_private = false;

    u64 offset(unsigned lane) const { return access.addresses[lane] - begin; }
};

}  // namespace simt::analysis
