#include "runtime/allocation_log.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/allocation.hpp"
#include "runtime/pool_libraries.hpp"
#include "support/text.hpp"

namespace simt::runtime {
namespace {

constexpr std::size_t kFreesRemembered = 1024;

struct Leak {
    std::vector<SourceLocation> locations;
    MemoryKind kind = MemoryKind::Device;
    u64 count = 0;
    u64 bytes = 0;
};

Finding finding_of(const Leak& leak) {
    const char* memory = leak.kind == MemoryKind::Pinned    ? "pinned"
                         : leak.kind == MemoryKind::Managed ? "managed"
                                                            : "device";
    return {
        .kind = FindingKind::Leak,
        .message = fmt::format("{} of {} memory in {}{} never freed\nCall {} once for each allocation.",
                               counted(leak.bytes, "byte"), memory, counted(leak.count, "allocation"),
                               leak.bytes == 1 ? " was" : " were", free_function_for(leak.kind)),
        .count = leak.count,
        .locations = leak.locations,
    };
}

}  // namespace

void AllocationLog::add(Address address, u64 bytes, MemoryKind kind, const HostLine& made_at) {
    const bool is_pooled = is_called_by_pool_library();
    const std::lock_guard lock(mutex_);
    live_[address] = {{address, bytes, kind}, ++count_, made_at, is_pooled};
}

void AllocationLog::remove(Address address) {
    const std::lock_guard lock(mutex_);
    const auto removed = live_.extract(address);
    if (!removed || removed.mapped().range.kind == MemoryKind::Device) return;
    if (freed_host_memory_.size() == kFreesRemembered) freed_host_memory_.pop_front();
    freed_host_memory_.push_back(removed.mapped().range);
}

void AllocationLog::keep_only_live(const backend::DeviceMemory& memory) {
    std::vector<Address> gone;
    {
        const std::lock_guard lock(mutex_);
        for (const auto& [address, entry] : live_) {
            if (!memory.find(address)) gone.push_back(address);
        }
    }
    for (const Address address : gone) remove(address);
}

bool AllocationLog::was_freed_host_memory(Address address) const {
    const std::lock_guard lock(mutex_);
    return std::ranges::any_of(freed_host_memory_,
                               [&](const MemoryRange& range) { return address - range.address < range.size; });
}

std::vector<Finding> AllocationLog::leaks() const {
    const std::lock_guard lock(mutex_);
    std::map<u64, const Entry*> in_order;
    for (const auto& [address, entry] : live_) {
        if (!entry.is_pooled) in_order[entry.number] = &entry;
    }

    std::vector<Leak> leaks;
    std::map<std::pair<std::string, int>, std::size_t> index_by_line;
    for (const auto& [number, entry] : in_order) {
        const SourceLocation line = entry->made_at.resolve().value_or(SourceLocation{});
        const auto [index, is_new] = index_by_line.try_emplace({line.file, line.line}, leaks.size());
        if (is_new) leaks.push_back({entry->made_at.locations(), entry->range.kind});
        ++leaks[index->second].count;
        leaks[index->second].bytes += entry->range.size;
    }
    std::vector<Finding> findings(leaks.size());
    std::ranges::transform(leaks, findings.begin(), finding_of);
    return findings;
}

}  // namespace simt::runtime
