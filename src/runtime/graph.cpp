#include "runtime/graph.hpp"

#include <set>

#include "runtime/cuda_error.hpp"

namespace simt::runtime {

std::vector<cudaGraphNode_t> Graph::order() const {
    std::map<cudaGraphNode_t, std::size_t> awaited;
    std::multimap<cudaGraphNode_t, cudaGraphNode_t> followers;
    std::set<cudaGraphNode_t> ready;
    for (const auto& [handle, node] : nodes) {
        awaited[handle] = node.after.size();
        for (cudaGraphNode_t earlier : node.after) followers.emplace(earlier, handle);
        if (node.after.empty()) ready.insert(handle);
    }
    std::vector<cudaGraphNode_t> sorted;
    while (!ready.empty()) {
        sorted.push_back(ready.extract(ready.begin()).value());
        for (auto [edge, end] = followers.equal_range(sorted.back()); edge != end; ++edge) {
            if (--awaited[edge->second] == 0) ready.insert(edge->second);
        }
    }
    if (sorted.size() != nodes.size()) throw Misuse(cudaErrorInvalidValue, "the graph's dependencies form a cycle");
    return sorted;
}

Work Graph::as_work() const {
    std::vector<Work> sequence;
    for (cudaGraphNode_t handle : order()) {
        const Node& node = nodes.at(handle);
        if (node.is_enabled && node.work.queue) sequence.push_back(node.work);
    }
    return {cudaGraphNodeTypeGraph, [all = std::move(sequence)](Context& context, backend::Stream& stream) {
                for (const Work& work : all) work.queue(context, stream);
            }};
}

}  // namespace simt::runtime
