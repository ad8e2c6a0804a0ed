#pragma once

#include "backend/command.hpp"
#include "backend/sim/device_time.hpp"
#include "device/description.hpp"
#include "memory/address_space.hpp"

namespace simt::backend {

/// The allocations that a copy or a fill uses, or null for a side in pageable memory. They are looked up when the
/// command is submitted, and holding them keeps their bytes valid if the program frees them before it runs.
struct TransferBuffers {
    std::shared_ptr<const memory::Allocation> to;
    std::shared_ptr<const memory::Allocation> from;
};

// These also update the shadow memory that says which bytes have been written.
void run_copy(const Copy& copy, const TransferBuffers& buffers);
void run_fill(const Fill& fill, const TransferBuffers& buffers);

// The time that the modelled GPU would take, and the engine that would do the work.
DeviceTime::Cost copy_cost(const device::Description& device, const Copy& copy, const TransferBuffers& buffers);
DeviceTime::Cost fill_cost(const device::Description& device, const Fill& fill);

}  // namespace simt::backend
