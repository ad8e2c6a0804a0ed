#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <shared_mutex>
#include <string>
#include <vector>

#include "memory/address_map.hpp"
#include "support/host_line.hpp"

namespace simt::memory {

enum class Kind { Device, Managed, Pinned, Registered, Variable, ManagedVariable, Constant, Heap };

constexpr bool is_host_visible(Kind kind) {
    return kind == Kind::Managed || kind == Kind::Pinned || kind == Kind::Registered || kind == Kind::ManagedVariable;
}

class Region;

/// Values of Allocation::shadow. The checks give meaning to the others.
inline constexpr u8 kNeverWritten = 0;
inline constexpr u8 kWritten = 1;

struct Allocation {
    Address address = 0;
    u64 size = 0;
    Kind kind = Kind::Device;
    std::string name;                 ///< Of a variable.
    u64 number = 0;                   ///< Counts the program's allocations from 1.
    const void* stored_at = nullptr;  ///< The program's pointer variable, if known.
    std::byte* host = nullptr;        ///< Where the bytes are. Null once freed.
    std::shared_ptr<Region> region;   ///< Keeps them there.
    HostLine made_at;
    HostLine freed_at;
    /// For each byte, whether it was written. Null if that is not tracked, and for memory that the host writes unseen.
    std::shared_ptr<u8> shadow;
    u32 device = 0;  ///< Which one made it.

    bool contains(Address at) const { return at - address < size; }
    bool contains(Address at, u64 bytes) const { return contains(at) && bytes <= size - (at - address); }
};

/// What lies at an address outside every allocation.
struct NearbyMemory {
    std::optional<Allocation> nearest;  ///< Freed only if the address is inside it.
    /// Set if a GPU would have mapped the page, and so would let the access pass.
    std::byte* host = nullptr;
    std::shared_ptr<Region> region;
};

/// The devices' global memory: a table of allocations at device addresses. Safe to use from several threads.
///
/// Small allocations share a 2 MiB page, as on a GPU, but with gaps between them so that overruns show.
/// Addresses are not used twice, so that stale pointers show too.
class AddressSpace {
public:
    /// `capacity` is that of each device.
    explicit AddressSpace(u64 capacity) : capacity_(capacity) {}

    /// Gives later allocations of device-only memory their marks.
    void track_writes() { tracks_writes_ = true; }

    /// Gives `allocation` zeroed memory of its size. Null if its device or the host has too little.
    std::shared_ptr<const Allocation> allocate(Allocation allocation);
    /// Makes the host's own memory reachable. False if some of it is already.
    bool adopt(void* memory, u64 size);
    // For another device's memory. `allocation` has its address and a size above 0. Null if it overlaps a live one.
    /// Only keeps account of it: its `host` is its address.
    std::shared_ptr<const Allocation> track(Allocation allocation);
    /// Gives it bytes of our own, of any value. Also null if the host has too few.
    std::shared_ptr<const Allocation> place(Allocation allocation);

    /// False if no allocation starts there.
    bool release(Address address, HostLine freed_at = {});
    void release_all(u32 device = 0);

    /// The live allocation that holds `address`. Its bytes stay valid while the pointer is held.
    std::shared_ptr<const Allocation> find(Address address) const;
    NearbyMemory nearby(Address address) const;
    /// Whether the address lies among those handed out for device-only memory, freed or not.
    bool is_device_address(Address address) const;
    std::vector<std::shared_ptr<const Allocation>> live_allocations() const;
    u64 free_bytes(u32 device) const;

private:
    /// The page that small allocations are being cut from.
    struct OpenPage {
        std::shared_ptr<Region> region;
        u64 used = 0;
    };

    std::shared_ptr<Region> map_region(u64 bytes, bool host_visible);
    std::shared_ptr<const Allocation> insert(Allocation allocation);
    const std::shared_ptr<const Allocation>* at_or_before(Address address) const;

    mutable std::shared_mutex mutex_;
    const u64 capacity_;
    bool tracks_writes_ = false;
    std::map<u32, u64> used_;  ///< By device.
    u64 allocations_made_ = 0;
    Address next_hint_ = kFirstAllocation;
    Address next_host_hint_ = kFirstHostAllocation;
    OpenPage open_device_page_;
    OpenPage open_host_page_;
    std::map<Address, std::shared_ptr<const Allocation>> live_;
    std::deque<Allocation> recently_freed_;
};

}  // namespace simt::memory
