#include "device/occupancy.hpp"

#include <algorithm>

namespace simt::device {
namespace {

u32 registers_per_warp(const Description& device, u32 registers_per_thread) {
    return align_up(std::max(registers_per_thread, 1U) * kWarpSize, device.register_allocation_unit);
}

/// All of a warp's registers are in one SM partition, so the remainder of each partition goes unused.
u32 warps_that_fit(const Description& device, u32 registers, u32 registers_per_thread) {
    return registers / device.sm_partitions / registers_per_warp(device, registers_per_thread) * device.sm_partitions;
}

}  // namespace

u32 shared_capacity(const Description& device, u32 carveout_percent, u32 block_bytes) {
    const u32 wanted = std::max(device.sm.shared_bytes * carveout_percent / 100, block_bytes);
    for (const u32 kib : {8, 16, 32, 64, 100, 132, 164, 196}) {
        if (kib * 1024 >= wanted) return std::min(kib * 1024, device.sm.shared_bytes);
    }
    return device.sm.shared_bytes;
}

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

Residency residency(const Description& device, const BlockShape& block, u32 carveout_percent) {
    if (block.threads == 0 || block.threads > device.max_threads_per_block) return {0, "warps"};
    if (block.threads > max_threads_per_block(device, block.registers_per_thread)) return {0, "registers"};
    if (block.shared_bytes > device.shared_bytes_per_block_opt_in) return {0, "shared"};
    const SmResources taken = footprint(device, block);
    const std::initializer_list<Residency> limits{
        {device.sm.warps / taken.warps, "warps"},
        {device.sm.blocks, "blocks"},
        {warps_that_fit(device, device.sm.registers, block.registers_per_thread) / taken.warps, "registers"},
        {shared_capacity(device, carveout_percent, taken.shared_bytes) / std::max(taken.shared_bytes, 1U), "shared"},
    };
    return *std::ranges::min_element(limits, {}, &Residency::blocks);
}

u32 max_threads_per_block(const Description& device, u32 registers_per_thread) {
    return std::min(device.max_threads_per_block,
                    warps_that_fit(device, device.max_registers_per_block, registers_per_thread) * kWarpSize);
}

}  // namespace simt::device
