#include "backend/device_memory.hpp"

#include "memory/describe.hpp"

namespace simt::backend {
namespace {

constexpr std::pair<MemoryKind, memory::Kind> kKinds[] = {
    {MemoryKind::Device, memory::Kind::Device},
    {MemoryKind::Managed, memory::Kind::Managed},
    {MemoryKind::Pinned, memory::Kind::Pinned},
    {MemoryKind::Registered, memory::Kind::Registered},
};

}  // namespace

const char* name_of(Limit limit) {
    switch (limit) {
        case Limit::StackSize: return "StackSize";
        case Limit::PrintfFifoSize: return "PrintfFifoSize";
        case Limit::MallocHeapSize: return "MallocHeapSize";
        case Limit::PendingLaunchCount: return "DevRuntimePendingLaunchCount";
        case Limit::L2FetchGranularity: return "MaxL2FetchGranularity";
        case Limit::PersistingL2CacheSize: return "PersistingL2CacheSize";
    }
    return "";
}

memory::Kind DeviceMemory::table_kind(MemoryKind kind) {
    for (const auto& [ours, in_table] : kKinds) {
        if (ours == kind) return in_table;
    }
    return memory::Kind::Variable;
}

std::optional<MemoryRange> DeviceMemory::find(Address address) const {
    const auto allocation = table().find(address);
    // The host can neither copy nor free what a kernel has allocated with malloc.
    if (!allocation || allocation->kind == memory::Kind::Heap) return std::nullopt;
    MemoryKind kind = MemoryKind::Variable;
    for (const auto& [ours, in_table] : kKinds) {
        if (in_table == allocation->kind) kind = ours;
    }
    return MemoryRange{allocation->address,
                       allocation->size,
                       kind,
                       memory::is_host_visible(allocation->kind),
                       allocation->device,
                       (allocation->read_only_for >> allocation->device & 1) != 0};
}

bool DeviceMemory::was_freed(Address address) const {
    const std::optional<memory::Allocation> nearest = table().nearby(address).nearest;
    return nearest && nearest->host == nullptr && nearest->contains(address);
}

bool DeviceMemory::is_in_heap(Address address, u64 bytes) const {
    const auto allocation = table().find(address);
    return allocation && allocation->kind == memory::Kind::Heap && allocation->contains(address, bytes);
}

std::string DeviceMemory::describe(Address address) const { return memory::describe(table(), address); }

std::string DeviceMemory::unset_pointer_hint() const { return memory::unset_pointer_hint(table()); }

}  // namespace simt::backend
