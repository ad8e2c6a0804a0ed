#include "analysis/check/sync_graph.hpp"

#include <algorithm>

namespace simt::analysis {

Epoch SyncGraph::switch_to(u64 block) {
    if (time_slices_.empty() || time_slices_.back().second != block) time_slices_.emplace_back(tick(), block);
    return time_slices_.back().first;
}

u64 SyncGraph::block_at(Epoch epoch) const {
    return std::prev(std::ranges::upper_bound(time_slices_, epoch, {}, &std::pair<Epoch, u64>::first))->second;
}

AccessSet SyncGraph::add_node(const AccessRange& range, AccessSet a, AccessSet b) {
    nodes_.push_back({range, now_, {a, b}});
    return static_cast<AccessSet>(nodes_.size() - 1);
}

AccessSet SyncGraph::join(AccessSet a, AccessSet b) {
    if (a < b) std::swap(a, b);
    if (b == 0 || a == b || nodes_[a].subsets[0] == b || nodes_[a].subsets[1] == b) return a;
    // The lanes of a warp usually ask for the same join one after another, so reuse the last one.
    const Node& last = nodes_.back();
    if (last.range.lanes == 0 && last.subsets == std::array{a, b}) return static_cast<AccessSet>(nodes_.size() - 1);
    return add_node({}, a, b);
}

bool SyncGraph::contains(AccessSet set, u64 block, u32 thread, Epoch epoch) {
    if (set == 0 || nodes_[set].created <= epoch) return false;
    if (nodes_[set].range.contains(block, thread, epoch)) return true;

    Search& search = searches_[set % searches_.size()];
    if (search.root != set) {
        search = {.root = set};
        search.frontier.push(set);
    }
    const auto [first, last] = search.found_by_block.equal_range(block);
    if (std::any_of(first, last, [&](const auto& entry) { return entry.second.contains(block, thread, epoch); }))
        return true;

    constexpr unsigned kMaxSearchSteps = 4096;
    for (unsigned steps = 0; !search.frontier.empty() && nodes_[search.frontier.top()].created > epoch; ++steps) {
        if (steps == kMaxSearchSteps) return true;
        const AccessSet next = search.frontier.top();
        while (!search.frontier.empty() && search.frontier.top() == next) search.frontier.pop();
        const Node& node = nodes_[next];
        for (const AccessSet subset : node.subsets) {
            if (subset != 0) search.frontier.push(subset);
        }
        if (node.range.lanes != 0) search.found_by_block.emplace(node.range.block, node.range);
        if (node.range.contains(block, thread, epoch)) return true;
    }
    return false;
}

void SyncGraph::clear() {
    now_ = 0;
    nodes_.assign(1, {});
    time_slices_.clear();
    released_by_flag.clear();
    searches_ = {};
}

}  // namespace simt::analysis
