#include "backend/sim/simulated_virtual_memory.hpp"

#include <sys/mman.h>

#include <bit>

#include "backend/memory_range.hpp"
#include "memory/mapping.hpp"

namespace simt::backend {
namespace {

/// Owns one mmap.
class HostPages {
public:
    HostPages(Address hint, u64 size, int protection, int sharing)
        : data_(mmap(pointer_at(hint), size, protection, sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)),
          size_(size) {}
    HostPages(const HostPages&) = delete;
    HostPages& operator=(const HostPages&) = delete;
    ~HostPages() {
        if (exist()) munmap(data_, size_);
    }

    bool exist() const { return data_ != MAP_FAILED; }  // NOLINT(performance-no-int-to-ptr)
    void* data() const { return data_; }

private:
    void* data_;
    u64 size_;
};

struct Reservation final : AddressReservation {
    Reservation(Address hint, u64 size) : pages(hint, size, PROT_NONE, MAP_PRIVATE) {}
    Address address() const override { return align_up(address_of(pages.data()), alignment); }

    HostPages pages;
    u64 alignment = 1;
};

struct SharedPages final : PhysicalMemory {
    explicit SharedPages(u64 size) : PhysicalMemory(size), pages(0, size, PROT_READ | PROT_WRITE, MAP_SHARED) {}

    HostPages pages;
};

/// Reservations are placed above all allocations, and in order, so that their addresses are the same in every run.
constinit std::atomic<Address> next_reservation = memory::kLastHostAllocation;

}  // namespace

std::unique_ptr<AddressReservation> SimulatedVirtualMemory::reserve(u64 size, u64 alignment, Address hint) {
    constexpr u64 kLargest = u64{1} << 46;
    if (size > kLargest || alignment > kLargest) return nullptr;
    if (hint >= memory::kLastHostAllocation && hint % alignment == 0) {
        auto wanted = std::make_unique<Reservation>(hint, size);
        if (wanted->address() == hint) return wanted;
    }
    // The gap after each lets a program extend it by a further reservation.
    auto reservation = std::make_unique<Reservation>(next_reservation, size + (alignment - memory::kPageBytes));
    if (reservation->address() != next_reservation) reservation = std::make_unique<Reservation>(0, size + alignment);
    if (!reservation->pages.exist()) return nullptr;
    reservation->alignment = alignment;
    constexpr u64 kGap = u64{1} << 30;
    next_reservation += size + alignment + kGap;
    return reservation;
}

std::shared_ptr<PhysicalMemory> SimulatedVirtualMemory::create(u64 size) {
    if (size > std::min(table_.free_bytes(device_), memory::host_memory_bytes())) return nullptr;
    auto created = std::make_shared<SharedPages>(size);
    return created->pages.exist() ? created : nullptr;
}

bool SimulatedVirtualMemory::map(const MappedRange& range, HostLine made_at) {
    const auto device = static_cast<u32>(std::countr_zero(range.access.readers));
    if (range.size > table_.free_bytes(device)) return false;
    const auto allocation = table_.place({.address = range.address,
                                          .size = range.size,
                                          .made_at = std::move(made_at),
                                          .device = device,
                                          .pool_peers = std::make_shared<std::atomic<u32>>(range.access.readers),
                                          .read_only_for = ~range.access.writers});
    if (!allocation) return false;
    std::byte* next = allocation->host;
    for (const std::shared_ptr<PhysicalMemory>& piece : range.pieces) {
        // With an old size of 0, mremap maps shared pages a second time. They replace the allocation's own.
        void* const pages = static_cast<const SharedPages&>(*piece).pages.data();
        if (mremap(pages, 0, piece->size(), MREMAP_MAYMOVE | MREMAP_FIXED, next) != next) {
            table_.release(range.address);
            return false;
        }
        next += piece->size();
    }
    return true;
}

void SimulatedVirtualMemory::unmap(const MappedRange& range, HostLine freed_at) {
    table_.release(range.address, std::move(freed_at));
}

}  // namespace simt::backend
