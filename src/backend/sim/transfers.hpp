// The two ends of a copy on the simulator, and the time that a GPU would take over it.
#pragma once

#include "backend/backend.hpp"
#include "backend/sim/device_time.hpp"
#include "device/description.hpp"
#include "memory/address_space.hpp"

namespace simt::backend {

/// Device or host memory, as the host reaches it.
class HostView {
public:
    HostView(const memory::AddressSpace& memory, Pitched place)
        : place_(place), allocation_(memory.find(place.address)) {}

    std::byte* row(u64 row, u64 slice) const {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        if (!allocation_) return reinterpret_cast<std::byte*>(address_of(row, slice));
        return allocation_->host + (address_of(row, slice) - allocation_->address);
    }

    /// Null where memory::Allocation::shadow is.
    u8* marks(u64 row, u64 slice) const {
        if (!allocation_ || !allocation_->shadow) return nullptr;
        return allocation_->shadow.get() + (address_of(row, slice) - allocation_->address);
    }

    bool is_on_device() const {
        return allocation_ && allocation_->kind != memory::Kind::Pinned &&
               allocation_->kind != memory::Kind::Registered;
    }
    bool is_pageable() const { return !allocation_; }

private:
    Address address_of(u64 row, u64 slice) const {
        return place_.address + row * place_.row_pitch + slice * place_.slice_pitch;
    }

    Pitched place_;
    std::shared_ptr<const memory::Allocation> allocation_;
};

/// Of a copy, or without a source of a fill.
inline DeviceTime::Cost transfer_cost(const device::Description& device, const HostView& to, const HostView* from,
                                      Extent extent) {
    const device::Timing& t = device.timing;
    const auto bytes = static_cast<f64>(extent.width * extent.rows * extent.slices);
    if (from == nullptr || (to.is_on_device() && from->is_on_device())) {
        const f64 sectors = bytes / device::kSectorBytes * (from == nullptr ? 1 : 2);
        return {DeviceTime::Engine::Kernels,
                t.launch_gap_ns + (t.launch_cycles + sectors / t.dram_sectors_per_cycle) * 1e6 / device.clock_khz};
    }
    if (to.is_on_device())
        return {DeviceTime::Engine::ToDevice,
                t.copy_latency_ns +
                    bytes / (from->is_pageable() ? t.pageable_to_device_gb_per_s : t.pinned_to_device_gb_per_s)};
    if (!from->is_on_device()) return {};
    return {DeviceTime::Engine::ToHost,
            t.copy_latency_ns + bytes / (to.is_pageable() ? t.pageable_to_host_gb_per_s : t.pinned_to_host_gb_per_s)};
}

}  // namespace simt::backend
