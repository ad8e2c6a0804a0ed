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

inline constexpr u64 kNanosecondsPerMillisecond = 1'000'000;

/// A launch requested by device code (dynamic parallelism).
struct ChildLaunch {
    Address function = 0;
    device::LaunchShape shape;
    std::vector<std::byte> parameters;  ///< Trailing zero bytes are left out.
    bool is_tail = false;
};

/// The state that all launches on one simulated GPU share.
struct Device {
    device::Description description;
    std::optional<u64> seed;
    u32 ordinal = 0;
    u32 device_count = 1;  ///< Of the whole machine.
    /// All the devices of a machine share one address space.
    std::shared_ptr<memory::AddressSpace> address_space =
        std::make_shared<memory::AddressSpace>(description.global_memory_bytes);
    memory::AddressSpace& memory = *address_space;
    std::atomic<u32> peers = 0;  ///< A bit for each device to which this one has peer access.
    /// The cycle counter. Each read by a kernel advances it by an estimate of the work done since that warp's last
    /// read.
    std::atomic<u64> clock = 0;

    std::atomic<u64> stack_bytes = description.limits.at("StackSize");
    std::atomic<u64> max_pending_launches = description.limits.at("DevRuntimePendingLaunchCount");
    std::atomic<u64> pending_launches = 0;  ///< Those that count towards that limit, and have not started.
    std::atomic<u64> heap_bytes = description.limits.at("MallocHeapSize");
    std::atomic<u64> heap_bytes_used = 0;
    std::atomic<bool> has_used_heap = false;
    std::atomic<bool> has_used_printf = false;
    std::atomic<u64> unread_output_bytes = 0;
    SharedMap<u64, device::Texture> textures;
    SharedMap<Address, ChildLaunch> prepared_launches;  ///< Keyed by the address of the parameter buffer.
    SharedMap<std::string, Address> error_strings;  ///< The device copies of error strings that kernels have asked for.

    bool can_reach(const memory::Allocation& allocation) const {
        if (memory::is_host_visible(allocation.kind) || allocation.device == ordinal) return true;
        return ((allocation.pool_peers ? *allocation.pool_peers >> ordinal : peers >> allocation.device) & 1) != 0;
    }
};

}  // namespace simt::engine
