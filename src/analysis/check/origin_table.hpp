#pragma once

#include <deque>
#include <mutex>

#include "simt/values.hpp"
#include "support/types.hpp"

namespace simt::analysis {

/// Origin tracking for undefined values. An origin is a source line where such a value first appeared, and is stored as
/// the finding to raise if the value is ever used. The table outlives launches, because one kernel may copy unwritten
/// bytes that a later one uses. It is thread-safe.
class OriginTable {
public:
    /// Returns the origin's index. An origin with the same kind, kernel and line keeps its index, and is overwritten.
    u32 add(Finding finding);
    Finding at(u32 origin) const;

private:
    mutable std::mutex mutex_;
    std::deque<Finding> findings_;
};

}  // namespace simt::analysis
