// The host's access to a simulated device's memory, which needs no copy.
#pragma once

#include <functional>
#include <memory>

#include "backend/operand.hpp"
#include "memory/address_space.hpp"

namespace simt::backend {

/// `on_change` is called after each write, for the blocks that may be waiting for it.
std::unique_ptr<HostView> make_direct_view(const memory::AddressSpace& memory, std::function<void()> on_change);

}  // namespace simt::backend
