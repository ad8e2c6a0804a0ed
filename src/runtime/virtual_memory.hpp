// Virtual memory management: the program reserves addresses, creates physical memory, maps one to the other and then
// gives devices access.
#pragma once

#include <map>
#include <mutex>

#include "backend/virtual_memory.hpp"
#include "runtime/types.hpp"

namespace simt::runtime {

using backend::DeviceAccess;

enum class PhysicalId : u64 {};

/// One table serves all devices, and any thread may use it. Its members throw a Misuse that says which rule a call
/// breaks.
class VirtualMemoryTable {
public:
    struct Physical {
        PhysicalId id{};
        u32 device = 0;
        unsigned handle_types = 0;  ///< These have no effect, but the program can read them back.
        std::shared_ptr<backend::PhysicalMemory> pages;
    };

    struct Mapping {
        Address address = 0;
        Physical physical;
        DeviceAccess access;

        u64 size() const { return physical.pages->size(); }
        Address end() const { return address + size(); }
    };

    /// Every address and size must be a multiple of this.
    static u64 granularity();

    /// An `alignment` of 0 is the granularity, and a `hint` of 0 is none.
    Address reserve(Context& context, u64 size, u64 alignment, Address hint);
    void free_reservation(Address address, u64 size);
    /// The reservation that holds an address.
    std::optional<MemoryRange> reservation_at(Address address) const;

    /// The memory lasts until each reference has been released and each mapping of it removed.
    PhysicalId create(Context& owner, u64 size, unsigned handle_types);
    Physical find(PhysicalId id) const;
    /// Adds a reference to the memory that is mapped at an address.
    PhysicalId retain(Address address);
    void release(PhysicalId id);

    /// No device has access to a new mapping.
    void map(Address address, u64 size, PhysicalId id, u64 offset);
    std::optional<Mapping> mapping_at(Address address) const;

    // These act on all mappings in a range, which must not cut one. They may wait for all devices.
    void unmap(Context& context, Address address, u64 size);
    /// Changes the access of the devices that have a bit in `devices`.
    void set_access(Context& context, Address address, u64 size, u32 devices, DeviceAccess access);

private:
    struct Reservation {
        u64 size = 0;
        std::unique_ptr<backend::AddressReservation> addresses;
    };
    struct Referenced {
        Physical physical;
        u64 references = 0;
    };
    using Mappings = std::map<Address, Mapping>;

    std::optional<MemoryRange> find_reservation(Address address) const;
    const Mapping* find_mapping(Address address) const;
    const Referenced& find_referenced(PhysicalId id) const;
    void require_reserved(Address address, u64 size) const;
    std::pair<Mappings::iterator, Mappings::iterator> whole_mappings(Address address, u64 size);
    void update_backend(Context& context);

    mutable std::mutex mutex_;
    std::map<Address, Reservation> reservations_;
    std::map<PhysicalId, Referenced> physical_;
    Mappings mappings_;
    std::map<Address, backend::MappedRange> in_backend_;
};

}  // namespace simt::runtime
