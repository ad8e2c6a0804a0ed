#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "backend/backend.hpp"

namespace simt::runtime {

/// Stream-ordered frees whose memory has yet to be released. Any thread may use it.
///
/// A stream finishes its frees in order, so only the oldest of each stream has to be queried.
class PendingFrees {
public:
    struct Entry {
        Address address = 0;
        HostLine freed_at;
        std::shared_ptr<backend::SyncPoint> point;  ///< The memory may be released once this is reached.
    };

    /// False if the address is pending already.
    bool add(const backend::Stream& stream, Entry entry);
    /// Removes and returns the entries whose sync points have been reached.
    std::vector<Entry> take_finished(backend::Backend& backend);
    std::vector<std::shared_ptr<backend::SyncPoint>> sync_points() const;
    void clear();

private:
    mutable std::mutex mutex_;
    std::set<Address> addresses_;
    std::map<const backend::Stream*, std::deque<Entry>> by_stream_;
};

}  // namespace simt::runtime
