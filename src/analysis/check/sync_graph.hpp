#pragma once

#include <queue>
#include <unordered_map>
#include <vector>

#include "isa/lanes.hpp"

namespace simt::analysis {

/// Counts a launch's synchronisations. It orders accesses as they ran here; 0 is never.
using Time = u32;
inline constexpr unsigned kTimeBits = 30;

/// A set of accesses that some thread knows to be over: a node of the SyncGraph with all below it. 0 is empty.
using Knowledge = u32;

/// The accesses that some lanes of some warps of one block made before a time.
struct Past {
    u64 block = 0;
    u32 warps = 0;
    isa::Mask lanes = 0;
    Time before = 0;

    bool holds(u64 in_block, u32 thread, Time time) const {
        return block == in_block && time < before &&
               (warps >> thread / kWarpSize & lanes >> thread % kWarpSize & 1) != 0;
    }
};

/// What threads have learnt through fences, flags and partial barriers. Unlike a vector clock, which would need an
/// entry for each thread of the grid, a set grows by one node however much it takes in.
class SyncGraph {
public:
    SyncGraph() { clear(); }

    Time now() const { return now_; }
    /// Accesses so far are before the time returned, and later ones are not.
    Time tick() { return ++now_; }

    /// Later accesses are this block's. Returns when that began.
    Time enter(u64 block);
    u64 block_at(Time time) const;

    Knowledge add(const Past& past, Knowledge rest) { return make(past, rest, 0); }
    Knowledge join(Knowledge a, Knowledge b);
    /// Also true if the search grows too long: a missed race does less harm than a false one.
    bool holds(Knowledge knowledge, u64 block, u32 thread, Time time);

    /// What has been released to the whole device through each flag.
    std::unordered_map<Address, Knowledge> flags;

    /// Then the checks must forget the accesses so far, and clear().
    bool is_full() const {
        return nodes_.size() + turns_.size() > kMostEntries || now_ >= (Time{1} << kTimeBits) - kMostEntries;
    }
    void clear();

private:
    static constexpr u32 kMostEntries = 1 << 20;

    struct Node {
        Past past;
        Time made = 0;
        std::array<Knowledge, 2> below{};
    };

    /// A search from one node, newest first, that later questions take further.
    struct Search {
        Knowledge root = 0;
        std::priority_queue<Knowledge> frontier;
        std::unordered_multimap<u64, Past> found;
    };

    Knowledge make(const Past& past, Knowledge a, Knowledge b);

    Time now_ = 0;
    std::vector<Node> nodes_;
    std::vector<std::pair<Time, u64>> turns_;
    std::array<Search, 8> searches_;
};

}  // namespace simt::analysis
