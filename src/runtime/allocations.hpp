#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "backend/backend.hpp"
#include "runtime/call_site.hpp"

namespace simt::runtime {

/// What the program has allocated with the CUDA runtime and not yet freed. Any thread may use it.
class Allocations {
public:
    void add(Address address, u64 bytes, backend::MemoryKind kind, const CallSite& site);
    void remove(Address address);
    void keep_only(const std::function<bool(Address)>& is_live);

    /// Whether `address` lay in managed or pinned memory that was freed not long ago.
    bool was_freed_host_memory(Address address) const;

    /// A finding for each line that made any of what is left, in the order in which they first did.
    std::vector<Finding> leaks() const;

private:
    struct Entry {
        backend::MemoryRange range;
        u64 number = 0;
        CallSite site;
    };

    mutable std::mutex mutex_;
    u64 count_ = 0;
    std::map<Address, Entry> live_;
    std::deque<backend::MemoryRange> freed_host_memory_;
};

}  // namespace simt::runtime
