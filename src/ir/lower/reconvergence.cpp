// Lanes rejoin at a branch's immediate post-dominator. Edges that only lead out of the function are left out first:
// with them, one early `return` would move the rejoin point of every branch before it to the function's end.
#include <algorithm>
#include <tuple>

#include "ir/analysis/control_flow.hpp"
#include "ir/lower/passes.hpp"

namespace simt::ir {
namespace {

using isa::Operation;

/// An edge into code that no other edge leads to, and that goes nowhere but out of the function.
struct WayOut {
    bool synchronises;   ///< Lanes should arrive in that code together.
    bool unconditional;  ///< It is no exception inside a loop: every iteration passes its source.
    u32 instructions;
    u32 from;
    u32 to;

    /// Of a loop's ways out, the last in this order stays, and is where the loop rejoins.
    auto order() const { return std::tuple(synchronises, unconditional, instructions, from, to); }
};

class ReconvergenceFinder {
public:
    explicit ReconvergenceFinder(Function& function)
        : function_(function),
          flow_(function),
          predecessors_(reversed(flow_.successors)),
          dominators_(immediate_dominators(flow_.successors, 0)),
          exit_(flow_.size()) {}

    void run() {
        Graph graph = with_exit();
        const std::vector<u32> with_all_edges = immediate_dominators(reversed(graph), exit_);
        std::vector<u32> quiet_ways_out(flow_.size());
        for (const WayOut& way : ways_out()) {
            quiet_ways_out[way.from] += way.synchronises ? 0 : 1;
            std::erase(graph[way.from], way.to);
            if (!reachable(graph, way.from)[exit_]) graph[way.from].push_back(way.to);
        }
        const std::vector<u32> post_dominators = immediate_dominators(reversed(graph), exit_);
        for (u32 block = 0; block < flow_.size(); ++block) {
            // Where both sides only lead out, nothing is lost if they meet at the end, as the source has them do.
            const bool ends_function = quiet_ways_out[block] == flow_.successors[block].size();
            const u32 reconvergence = (ends_function ? with_all_edges : post_dominators)[block];
            if (flow_.successors[block].size() > 1 && reconvergence < exit_)
                last_of(block).reconvergence = flow_.begin(reconvergence);
        }
    }

private:
    Instruction& last_of(u32 block) const { return function_.instructions[flow_.end(block) - 1]; }

    bool dominates(u32 dominator, u32 block) const {
        while (block != kNoNode && block != dominator) block = dominators_[block];
        return block == dominator;
    }

    /// The graph with one more node, which every block reaches.
    Graph with_exit() const {
        Graph graph = flow_.successors;
        graph.emplace_back();
        for (u32 block = 0; block < exit_; ++block) {
            if (graph[block].empty()) graph[block].push_back(exit_);
        }
        // An endless loop ends, for our purpose, after its last block.
        std::vector<bool> ends = reachable(reversed(graph), exit_);
        for (u32 block = exit_; block-- > 0;) {
            const bool jumps_back =
                std::any_of(graph[block].begin(), graph[block].end(), [&](u32 to) { return to <= block; });
            if (ends[block] || !jumps_back) continue;
            graph[block].push_back(exit_);
            ends = reachable(reversed(graph), exit_);
        }
        return graph;
    }

    /// Blocks from which lanes leave without doing anything more, or which end in a trap.
    std::vector<bool> find_bare_exits() const {
        std::vector<bool> bare(flow_.size());
        for (bool changed = true; changed;) {
            changed = false;
            for (u32 block = flow_.size(); block-- > 0;) {
                const Instruction& last = last_of(block);
                const std::vector<u32>& next = flow_.successors[block];
                const bool only_leaves = flow_.end(block) - flow_.begin(block) == 1 &&
                                         (next.empty() || (next.size() == 1 && !last.targets.empty() && bare[next[0]]));
                if (!bare[block] && (only_leaves || (next.empty() && last.operation() == Operation::Trap)))
                    changed = bare[block] = true;
            }
        }
        return bare;
    }

    /// Blocks that an iteration of some loop around them can pass by.
    std::vector<bool> find_conditional_blocks() const {
        std::vector<bool> conditional(flow_.size());
        for (u32 latch = 0; latch < flow_.size(); ++latch) {
            for (const u32 header : flow_.successors[latch]) {
                if (!dominates(header, latch)) continue;
                Graph backwards = predecessors_;
                backwards[header].clear();
                std::vector<bool> in_loop = reachable(backwards, latch);
                for (u32 block = latch; block != kNoNode; block = dominators_[block]) in_loop[block] = false;
                for (u32 block = 0; block < flow_.size(); ++block)
                    conditional[block] = conditional[block] || in_loop[block];
            }
        }
        return conditional;
    }

    std::optional<WayOut> as_way_out(u32 from, u32 to, const std::vector<bool>& bare) const {
        WayOut way{.synchronises = false, .unconditional = true, .instructions = 0, .from = from, .to = to};
        if (bare[to]) return way;
        std::vector<u32> tail{to};
        std::vector<bool> in_tail(flow_.size());
        in_tail[to] = true;
        for (const u32 entrance : predecessors_[to]) {
            if (entrance != from && !dominates(to, entrance)) return std::nullopt;
        }
        for (std::size_t i = 0; i < tail.size(); ++i) {
            for (const u32 next : flow_.successors[tail[i]]) {
                if (bare[next] || in_tail[next]) continue;
                if (!dominates(to, next)) return std::nullopt;
                in_tail[next] = true;
                tail.push_back(next);
            }
        }
        if (in_tail[from]) return std::nullopt;
        for (const u32 block : tail) {
            for (u32 i = flow_.begin(block); i < flow_.end(block); ++i, ++way.instructions) {
                const Instruction& instruction = function_.instructions[i];
                way.synchronises |= instruction.operation() == Operation::Barrier ||
                                    instruction.operation() == Operation::Collective || instruction.form->reads_mask;
            }
        }
        return way;
    }

    std::vector<WayOut> ways_out() const {
        const std::vector<bool> bare = find_bare_exits();
        const std::vector<bool> conditional = find_conditional_blocks();
        std::vector<WayOut> ways;
        for (u32 from = 0; from < flow_.size(); ++from) {
            if (flow_.successors[from].size() < 2) continue;
            for (const u32 to : flow_.successors[from]) {
                if (std::optional<WayOut> way = as_way_out(from, to, bare)) {
                    way->unconditional = !conditional[from];
                    ways.push_back(*way);
                }
            }
        }
        std::sort(ways.begin(), ways.end(), [](const WayOut& a, const WayOut& b) { return a.order() < b.order(); });
        return ways;
    }

    Function& function_;
    const ControlFlow flow_;
    const Graph predecessors_;
    const std::vector<u32> dominators_;
    const u32 exit_;
};

}  // namespace

void find_reconvergence_points(Function& function) { ReconvergenceFinder(function).run(); }

}  // namespace simt::ir
