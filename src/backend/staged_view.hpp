// The host's access to a device whose memory it cannot reach directly.
#pragma once

#include <functional>
#include <memory>

#include "backend/command.hpp"
#include "backend/device_memory.hpp"

namespace simt::backend {

/// A view that copies each operand to the host when it is mapped, and back when it is committed. `run` makes one copy,
/// and returns when that is done.
std::unique_ptr<HostView> make_staged_view(const DeviceMemory& memory, std::function<void(const Copy&)> run);

}  // namespace simt::backend
