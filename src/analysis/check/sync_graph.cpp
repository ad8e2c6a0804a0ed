#include "analysis/check/sync_graph.hpp"

#include <algorithm>

namespace simt::analysis {

Time SyncGraph::enter(u64 block) {
    if (turns_.empty() || turns_.back().second != block) turns_.emplace_back(tick(), block);
    return turns_.back().first;
}

u64 SyncGraph::block_at(Time time) const {
    return std::prev(std::ranges::upper_bound(turns_, time, {}, &std::pair<Time, u64>::first))->second;
}

Knowledge SyncGraph::make(const Past& past, Knowledge a, Knowledge b) {
    nodes_.push_back({past, now_, {a, b}});
    return static_cast<Knowledge>(nodes_.size() - 1);
}

Knowledge SyncGraph::join(Knowledge a, Knowledge b) {
    if (a < b) std::swap(a, b);
    if (b == 0 || a == b || nodes_[a].below[0] == b || nodes_[a].below[1] == b) return a;
    // Lane after lane asks for the same.
    const Node& last = nodes_.back();
    if (last.past.lanes == 0 && last.below == std::array{a, b}) return static_cast<Knowledge>(nodes_.size() - 1);
    return make({}, a, b);
}

bool SyncGraph::holds(Knowledge knowledge, u64 block, u32 thread, Time time) {
    if (knowledge == 0 || nodes_[knowledge].made <= time) return false;
    if (nodes_[knowledge].past.holds(block, thread, time)) return true;

    Search& search = searches_[knowledge % searches_.size()];
    if (search.root != knowledge) {
        search = {.root = knowledge};
        search.frontier.push(knowledge);
    }
    const auto [first, last] = search.found.equal_range(block);
    if (std::any_of(first, last, [&](const auto& entry) { return entry.second.holds(block, thread, time); }))
        return true;

    constexpr unsigned kLongestSearch = 4096;
    for (unsigned steps = 0; !search.frontier.empty() && nodes_[search.frontier.top()].made > time; ++steps) {
        if (steps == kLongestSearch) return true;
        const Knowledge next = search.frontier.top();
        while (!search.frontier.empty() && search.frontier.top() == next) search.frontier.pop();
        const Node& node = nodes_[next];
        for (const Knowledge below : node.below) {
            if (below != 0) search.frontier.push(below);
        }
        if (node.past.lanes != 0) search.found.emplace(node.past.block, node.past);
        if (node.past.holds(block, thread, time)) return true;
    }
    return false;
}

void SyncGraph::clear() {
    now_ = 0;
    nodes_.assign(1, {});
    turns_.clear();
    flags.clear();
    searches_ = {};
}

}  // namespace simt::analysis
