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

/// Whether the instruction ends its lanes' run of the function, when its guard holds.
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

}  // namespace simt::ir
