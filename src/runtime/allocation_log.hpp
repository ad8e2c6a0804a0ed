#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "runtime/types.hpp"

namespace simt::runtime {

/// The program's live and recently freed allocations, from which `check` finds leaks and host code that uses freed
/// memory. Any thread may use it.
class AllocationLog {
public:
    void add(Address address, u64 bytes, MemoryKind kind, const HostLine& made_at);
    void remove(Address address);
    /// Removes the allocations that a reset has freed.
    void keep_only_live(const backend::DeviceMemory& memory);

    /// Whether `address` was in managed or pinned memory that has been freed recently.
    bool was_freed_host_memory(Address address) const;

    /// One finding for each line whose allocations are still live, in the order of their first allocations.
    std::vector<Finding> leaks() const;

private:
    struct Entry {
        MemoryRange range;
        u64 number = 0;
        HostLine made_at;
        bool is_pooled = false;  ///< See pool_libraries.hpp.
    };

    mutable std::mutex mutex_;
    u64 count_ = 0;
    std::map<Address, Entry> live_;
    std::deque<MemoryRange> freed_host_memory_;
};

}  // namespace simt::runtime
