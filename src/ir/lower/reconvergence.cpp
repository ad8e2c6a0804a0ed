// Finds where the lanes of each divergent branch reconverge: at the branch's immediate post-dominator. Early exits are
// removed from the control flow graph first. Otherwise one early `return` would move the reconvergence point of every
// branch before it to the end of the function.
#include <algorithm>
#include <tuple>

#include "ir/analysis/control_flow.hpp"
#include "ir/lower/passes.hpp"

namespace simt::ir {
namespace {

using isa::Operation;

/// An edge into code that has no other entrance and that only leads out of the function, such as an early `return`.
struct ExitEdge {
    bool synchronises;   ///< The target code has a convergent instruction, so lanes should enter it together.
    bool unconditional;  ///< Every iteration of the enclosing loops passes through `from`.
    u32 instructions;
    u32 from;
    u32 to;

    /// Exit edges are removed in this order. Each loop keeps whichever of its exits sorts last, and its lanes
    /// reconverge there.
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
        std::vector<u32> plain_exits(flow_.size());
        for (const ExitEdge& edge : exit_edges()) {
            plain_exits[edge.from] += edge.synchronises ? 0 : 1;
            std::erase(graph[edge.from], edge.to);
            if (!reachable(graph, edge.from)[exit_]) graph[edge.from].push_back(edge.to);
        }
        const std::vector<u32> post_dominators = immediate_dominators(reversed(graph), exit_);
        for (u32 block = 0; block < flow_.size(); ++block) {
            // If every successor is an exit that does not synchronise, keep the true post-dominator.
            const bool ends_function = plain_exits[block] == flow_.successors[block].size();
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

    /// Returns the graph with an added exit node that every block can reach.
    Graph with_exit() const {
        Graph graph = flow_.successors;
        graph.emplace_back();
        for (u32 block = 0; block < exit_; ++block) {
            if (graph[block].empty()) graph[block].push_back(exit_);
        }
        // An infinite loop gets an artificial exit from its last block, so that it has post-dominators.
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

    /// Finds the blocks that leave the function without doing any work, or that end in a trap.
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

    /// Finds the blocks that an iteration of an enclosing loop can skip.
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

    std::optional<ExitEdge> as_exit_edge(u32 from, u32 to, const std::vector<bool>& bare) const {
        ExitEdge edge{.synchronises = false, .unconditional = true, .instructions = 0, .from = from, .to = to};
        if (bare[to]) return edge;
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
            for (u32 i = flow_.begin(block); i < flow_.end(block); ++i, ++edge.instructions) {
                edge.synchronises |= function_.instructions[i].form->is_convergent();
            }
        }
        return edge;
    }

    std::vector<ExitEdge> exit_edges() const {
        const std::vector<bool> bare = find_bare_exits();
        const std::vector<bool> conditional = find_conditional_blocks();
        std::vector<ExitEdge> edges;
        for (u32 from = 0; from < flow_.size(); ++from) {
            if (flow_.successors[from].size() < 2) continue;
            for (const u32 to : flow_.successors[from]) {
                if (std::optional<ExitEdge> edge = as_exit_edge(from, to, bare)) {
                    edge->unconditional = !conditional[from];
                    edges.push_back(*edge);
                }
            }
        }
        std::sort(edges.begin(), edges.end(),
                  [](const ExitEdge& a, const ExitEdge& b) { return a.order() < b.order(); });
        return edges;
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
