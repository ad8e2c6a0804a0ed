#include "backend/sim/transfers.hpp"

#include <cstring>

#include "device/access_cost.hpp"

namespace simt::backend {
namespace {

/// One row of a transfer, where the host can reach it.
struct Row {
    std::byte* bytes = nullptr;
    u8* shadow = nullptr;  ///< Null if writes to this memory are not tracked.
};

Row row_of(const memory::Allocation* allocation, Pitched place, u64 row, u64 slice) {
    const Address address = place.address + row * place.row_pitch + slice * place.slice_pitch;
    if (allocation == nullptr) return {static_cast<std::byte*>(pointer_at(address))};
    const u64 offset = address - allocation->address;
    return {allocation->host + offset, allocation->shadow ? allocation->shadow.get() + offset : nullptr};
}

bool is_on_device(const memory::Allocation* allocation) {
    return allocation != nullptr && allocation->kind != memory::Kind::Pinned &&
           allocation->kind != memory::Kind::Registered;
}

f64 bytes_in(const Extent& extent) { return static_cast<f64>(extent.width * extent.rows * extent.slices); }

/// A GPU copies and fills its own memory with a kernel, which DRAM bandwidth limits.
DeviceTime::Cost kernel_cost(const device::Description& device, f64 dram_bytes) {
    const device::Timing& t = device.timing;
    const f64 cycles = t.launch_cycles + dram_bytes / device::kSectorBytes / t.dram_sectors_per_cycle;
    return {DeviceTime::Engine::Kernels, t.launch_gap_ns + cycles * 1e6 / device.clock_khz};
}

}  // namespace

void run_copy(const Copy& copy, const TransferBuffers& buffers) {
    const u64 width = copy.extent.width;
    for (u64 slice = 0; slice < copy.extent.slices; ++slice) {
        for (u64 row = 0; row < copy.extent.rows; ++row) {
            const Row to = row_of(buffers.to.get(), copy.to, row, slice);
            const Row from = row_of(buffers.from.get(), copy.from, row, slice);
            std::memmove(to.bytes, from.bytes, width);
            if (to.shadow == nullptr) continue;
            from.shadow != nullptr ? std::memmove(to.shadow, from.shadow, width)
                                   : std::memset(to.shadow, memory::kWritten, width);
        }
    }
}

void run_fill(const Fill& fill, const TransferBuffers& buffers) {
    const u64 width = fill.extent.width;
    for (u64 slice = 0; slice < fill.extent.slices; ++slice) {
        for (u64 row = 0; row < fill.extent.rows; ++row) {
            const Row to = row_of(buffers.to.get(), fill.to, row, slice);
            if (fill.value_bytes == 1 || fill.value == 0) {
                std::memset(to.bytes, static_cast<u8>(fill.value), width);
            } else {
                for (u64 i = 0; i < width; ++i)
                    to.bytes[i] = static_cast<std::byte>(fill.value >> (i & (fill.value_bytes - 1)) * 8);
            }
            if (to.shadow != nullptr) std::memset(to.shadow, memory::kWritten, width);
        }
    }
}

DeviceTime::Cost copy_cost(const device::Description& device, const Copy& copy, const TransferBuffers& buffers) {
    const device::Timing& t = device.timing;
    const f64 bytes = bytes_in(copy.extent);
    const bool to_device = is_on_device(buffers.to.get());
    const bool from_device = is_on_device(buffers.from.get());
    if (to_device && from_device) return kernel_cost(device, 2 * bytes);
    if (to_device) {
        const f64 speed = buffers.from ? t.pinned_to_device_gb_per_s : t.pageable_to_device_gb_per_s;
        return {DeviceTime::Engine::ToDevice, t.copy_latency_ns + bytes / speed};
    }
    if (!from_device) return {};
    const f64 speed = buffers.to ? t.pinned_to_host_gb_per_s : t.pageable_to_host_gb_per_s;
    return {DeviceTime::Engine::ToHost, t.copy_latency_ns + bytes / speed};
}

DeviceTime::Cost fill_cost(const device::Description& device, const Fill& fill) {
    return kernel_cost(device, bytes_in(fill.extent));
}

}  // namespace simt::backend
