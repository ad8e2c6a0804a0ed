#include "device/occupancy.hpp"

#include <algorithm>

namespace simt::device {
namespace {

u32 registers_per_warp(const Description& device, u32 registers_per_thread) {
    return align_up(std::max(registers_per_thread, 1U) * kWarpSize, device.register_allocation_unit);
}

/// A warp's registers lie in one partition, so what each partition has left over is lost.
u32 warps_that_fit(const Description& device, u32 registers, u32 registers_per_thread) {
    return registers / device.sm_partitions / registers_per_warp(device, registers_per_thread) * device.sm_partitions;
}

}  // namespace

SmResources footprint(const Description& device, const BlockShape& block) {
    const u32 warps = align_up(block.threads, kWarpSize) / kWarpSize;
    return {
        .blocks = 1,
        .warps = warps,
        .registers = warps * registers_per_warp(device, block.registers_per_thread),
        .shared_bytes =
            align_up(block.shared_bytes + device.reserved_shared_bytes_per_block, device.shared_allocation_unit),
    };
}

u32 blocks_per_sm(const Description& device, const BlockShape& block) {
    if (block.threads == 0 || block.threads > max_threads_per_block(device, block.registers_per_thread) ||
        block.shared_bytes > device.shared_bytes_per_block_opt_in) {
        return 0;
    }
    const SmResources taken = footprint(device, block);
    return std::min({
        device.sm.blocks,
        device.sm.warps / taken.warps,
        warps_that_fit(device, device.sm.registers, block.registers_per_thread) / taken.warps,
        device.sm.shared_bytes / std::max(taken.shared_bytes, 1U),
    });
}

u32 max_threads_per_block(const Description& device, u32 registers_per_thread) {
    return std::min(device.max_threads_per_block,
                    warps_that_fit(device, device.max_registers_per_block, registers_per_thread) * kWarpSize);
}

}  // namespace simt::device
