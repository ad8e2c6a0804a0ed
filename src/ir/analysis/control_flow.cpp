#include "ir/analysis/control_flow.hpp"

#include <algorithm>
#include <utility>

namespace simt::ir {
namespace {

std::vector<u32> postorder(const Graph& graph, u32 root) {
    std::vector<u32> order;
    std::vector<bool> seen(graph.size());
    std::vector<std::pair<u32, std::size_t>> stack{{root, 0}};
    seen[root] = true;
    while (!stack.empty()) {
        auto& [node, next] = stack.back();
        if (next == graph[node].size()) {
            order.push_back(node);
            stack.pop_back();
        } else if (const u32 successor = graph[node][next++]; !seen[successor]) {
            seen[successor] = true;
            stack.emplace_back(successor, 0);
        }
    }
    return order;
}

}  // namespace

Graph reversed(const Graph& graph) {
    Graph result(graph.size());
    for (u32 node = 0; node < graph.size(); ++node) {
        for (const u32 successor : graph[node]) result[successor].push_back(node);
    }
    return result;
}

std::vector<bool> reachable(const Graph& graph, u32 start) {
    std::vector<bool> result(graph.size());
    for (const u32 node : postorder(graph, start)) result[node] = true;
    return result;
}

// The iterative algorithm of Cooper, Harvey and Kennedy.
std::vector<u32> immediate_dominators(const Graph& graph, u32 root) {
    const std::vector<u32> order = postorder(graph, root);
    const Graph predecessors = reversed(graph);
    std::vector<u32> rank(graph.size());
    for (u32 i = 0; i < order.size(); ++i) rank[order[i]] = i;

    std::vector<u32> dominator(graph.size(), kNoNode);
    dominator[root] = root;
    const auto common = [&](u32 a, u32 b) {
        while (a != b) {
            u32& deeper = rank[a] < rank[b] ? a : b;
            deeper = dominator[deeper];
        }
        return a;
    };
    for (bool changed = true; changed;) {
        changed = false;
        for (auto node = order.rbegin() + 1; node != order.rend(); ++node) {
            u32 found = kNoNode;
            for (const u32 predecessor : predecessors[*node]) {
                if (dominator[predecessor] != kNoNode)
                    found = found == kNoNode ? predecessor : common(found, predecessor);
            }
            changed |= std::exchange(dominator[*node], found) != found;
        }
    }
    dominator[root] = kNoNode;
    return dominator;
}

bool leaves_function(const Instruction& instruction) {
    const isa::Operation operation = instruction.operation();
    return operation == isa::Operation::Return || operation == isa::Operation::Exit ||
           operation == isa::Operation::Trap;
}

ControlFlow::ControlFlow(const Function& function) : starts{0} {
    const std::vector<Instruction>& instructions = function.instructions;
    for (u32 i = 0; i < instructions.size(); ++i) {
        starts.insert(starts.end(), instructions[i].targets.begin(), instructions[i].targets.end());
        if (!instructions[i].targets.empty() || leaves_function(instructions[i])) starts.push_back(i + 1);
    }
    std::sort(starts.begin(), starts.end());
    starts.erase(std::unique(starts.begin(), starts.end()), starts.end());

    successors.resize(starts.size() - 1);
    for (u32 block = 0; block < size(); ++block) {
        const Instruction& last = instructions[end(block) - 1];
        std::vector<u32>& next = successors[block];
        if (last.guard || (last.targets.empty() && !leaves_function(last))) next.push_back(block + 1);
        for (const u32 target : last.targets) {
            const auto successor =
                static_cast<u32>(std::lower_bound(starts.begin(), starts.end(), target) - starts.begin());
            if (std::find(next.begin(), next.end(), successor) == next.end()) next.push_back(successor);
        }
    }
}

std::vector<u32> run_lengths(const Function& function) {
    const ControlFlow flow(function);
    std::vector<u32> lengths(function.instructions.size());
    for (u32 block = 0; block < flow.size(); ++block) {
        u32 first = flow.begin(block);
        for (u32 i = first; i < flow.end(block); ++i) {
            if (reads_clock(function.instructions[i])) first = i;
            ++lengths[first];
            if (may_change_path(function.instructions[i])) first = i + 1;
        }
    }
    return lengths;
}

}  // namespace simt::ir
