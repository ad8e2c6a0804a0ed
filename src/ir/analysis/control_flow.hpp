// Basic blocks, and the graph algorithms that the passes over them share.
#pragma once

#include <limits>
#include <vector>

#include "ir/kernel.hpp"

namespace simt::ir {

/// The successors of each node.
using Graph = std::vector<std::vector<u32>>;

inline constexpr u32 kNoNode = std::numeric_limits<u32>::max();

Graph reversed(const Graph& graph);

/// Which nodes can be reached from `start`.
std::vector<bool> reachable(const Graph& graph, u32 start);

/// Each node's immediate dominator: kNoNode for `root` and for nodes that it does not reach.
std::vector<u32> immediate_dominators(const Graph& graph, u32 root);

/// Whether lanes that execute the instruction leave the function: by `ret`, `exit` or a trap.
bool leaves_function(const Instruction& instruction);

/// A function's basic blocks. Block 0 is the entry.
struct ControlFlow {
    explicit ControlFlow(const Function& function);

    u32 size() const { return static_cast<u32>(successors.size()); }
    u32 begin(u32 block) const { return starts[block]; }
    u32 end(u32 block) const { return starts[block + 1]; }

    std::vector<u32> starts;  ///< Each block's first instruction, then the number of instructions.
    Graph successors;
};

/// Cuts a function into straight-line runs, which the same lanes execute from start to end. A run ends with its basic
/// block, after an instruction that may_change_path(), or before a read of the clock. Returns each run's length at the
/// index of its first instruction, and 0 at the other indices.
std::vector<u32> run_lengths(const Function& function);

}  // namespace simt::ir
