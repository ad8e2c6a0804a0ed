#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "backend/memory_range.hpp"
#include "device/texture.hpp"
#include "simt/comparison.hpp"
#include "support/host_line.hpp"

namespace simt::memory {
class AddressSpace;
enum class Kind;
}  // namespace simt::memory

namespace simt::backend {

class VirtualMemory;

/// The sizes that cudaDeviceSetLimit can change.
enum class Limit {
    StackSize,
    PrintfFifoSize,
    MallocHeapSize,
    PendingLaunchCount,
    L2FetchGranularity,
    PersistingL2CacheSize,
};

/// The limit's key in a device file, which is CUDA's name for it without `cudaLimit`.
const char* name_of(Limit limit);

/// A bit for each other device that may use a pool's memory.
using PoolPeers = std::shared_ptr<const std::atomic<u32>>;

/// Manages one device's memory. Every call takes effect at once, outside any stream, so the caller must first wait for
/// the work that a change could disturb. Any thread may call any member.
class DeviceMemory {
public:
    virtual ~DeviceMemory() = default;

    /// Zeroed memory, or nothing if the device or the host has too little. `size` is not 0. `stored_at` is the
    /// program's pointer variable, if known. It is never read, and only helps to explain a pointer that was left unset.
    virtual std::optional<Address> allocate(MemoryKind kind, u64 size, const void* stored_at, HostLine made_at) = 0;
    /// The same for device memory from a pool, which peer access does not cover.
    virtual std::optional<Address> allocate_from_pool(u64 size, const void* stored_at, HostLine made_at,
                                                      const PoolPeers& /*peers*/) {
        return allocate(MemoryKind::Device, size, stored_at, std::move(made_at));
    }
    /// Lets kernels use the program's own memory. False if it overlaps memory that they can use already.
    virtual bool register_host(void* memory, u64 size) = 0;
    /// Frees or unregisters the range that starts at `address`. False if there is none.
    virtual bool release(Address address, HostLine freed_at) = 0;
    virtual u64 free_bytes() const = 0;
    virtual VirtualMemory& virtual_memory() = 0;
    /// Tells `compare` the type of an allocation's elements.
    virtual void declare_elements(Address /*address*/, ElementType /*type*/) {}

    /// Returns the handle that kernels use. The caller has checked that the texels are allocated.
    virtual u64 create_texture(const device::Texture& texture) = 0;
    virtual void destroy_texture(u64 /*texture*/) {}

    /// Allows or forbids this device's kernels to use the memory of `peer`. False if that changes nothing.
    virtual bool set_peer_access(u32 /*peer*/, bool /*is_allowed*/) { return false; }
    /// False if a kernel has already used what the limit sizes.
    virtual bool set_limit(Limit limit, u64 value) = 0;

    // All devices share one table of allocations, so these also know the memory of the others.

    /// The live range that holds `address`.
    std::optional<MemoryRange> find(Address address) const;
    /// Whether these bytes are in one allocation that a kernel has made with malloc, which find() leaves out.
    bool is_in_heap(Address address, u64 bytes) const;
    /// Whether `address` is device memory, allocated or not, which host code must not touch.
    virtual bool is_device_address(Address address) const = 0;
    /// Whether `address` is in an allocation that has been freed recently.
    bool was_freed(Address address) const;
    /// Where `address` lies, for a message: "8 bytes past the end of allocation 2 (400 bytes at 0x...)".
    std::string describe(Address address) const;
    /// Names allocations that were all stored in one pointer variable, to explain an unset pointer. May be empty.
    std::string unset_pointer_hint() const;

protected:
    virtual const memory::AddressSpace& table() const = 0;
    static memory::Kind table_kind(MemoryKind kind);
};

}  // namespace simt::backend
