#pragma once

#include <deque>
#include <mutex>

#include "simt/values.hpp"
#include "support/types.hpp"

namespace simt::analysis {

/// Where undefined values first came from, each as the finding that their use will raise. It outlives launches, since
/// one kernel may copy unwritten bytes for another to use.
class OriginTable {
public:
    /// Replaces the example of an origin with the same kind, kernel and line.
    u32 add(Finding finding);
    Finding at(u32 origin) const;

private:
    mutable std::mutex mutex_;
    std::deque<Finding> findings_;
};

}  // namespace simt::analysis
