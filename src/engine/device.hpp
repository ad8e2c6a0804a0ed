#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "device/description.hpp"
#include "device/launch_limits.hpp"
#include "device/texture.hpp"
#include "memory/address_space.hpp"
#include "support/shared_map.hpp"

namespace simt::engine {

/// A launch that a kernel has made.
struct ChildLaunch {
    Address function = 0;
    device::LaunchShape shape;
    std::vector<std::byte> parameters;  ///< Without the zeros at their end.
    bool is_tail = false;
};

/// What all the launches on one device share.
struct Device {
    device::Description description;
    std::optional<u64> seed;
    u32 ordinal = 0;
    bool is_multi_gpu = false;
    /// One for all of a machine's devices.
    std::shared_ptr<memory::AddressSpace> address_space =
        std::make_shared<memory::AddressSpace>(description.global_memory_bytes);
    memory::AddressSpace& memory = *address_space;
    std::atomic<u32> peers = 0;  ///< A bit for each other device whose memory kernels may use.
    std::atomic<u64> clock = 0;  ///< Cycles. It advances as kernels read it, by the work they did since.

    std::atomic<u64> heap_bytes = description.limits.at("MallocHeapSize");
    std::atomic<u64> heap_bytes_used = 0;
    std::atomic<bool> has_used_heap = false;
    std::atomic<u64> unread_output_bytes = 0;
    SharedMap<u64, device::Texture> textures;
    SharedMap<Address, ChildLaunch> prepared_launches;  ///< By their parameter buffers.
    SharedMap<std::string, Address> error_strings;      ///< Strings that the device runtime has returned.

    bool can_reach(const memory::Allocation& allocation) const {
        return memory::is_host_visible(allocation.kind) || allocation.device == ordinal ||
               (peers >> allocation.device & 1) != 0;
    }
};

}  // namespace simt::engine
