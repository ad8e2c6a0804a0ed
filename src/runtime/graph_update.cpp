#include "runtime/graph_update.hpp"

#include <deque>
#include <set>

#include "runtime/conditionals.hpp"

namespace simt::runtime {
namespace {

using enum UpdateResult;

bool is_linear(const Extent& extent) { return extent.rows == 1 && extent.slices == 1; }

/// A transfer may change its length, but one with several rows must keep its shape.
bool keeps_shape(const Command& old, const Command& next) {
    const auto same = [](const Extent& a, const Extent& b) {
        return a.width == b.width && a.rows == b.rows && a.slices == b.slices;
    };
    if (const auto* const copy = old.as<backend::Copy>()) {
        const Extent& other = next.as<backend::Copy>()->extent;
        return (is_linear(copy->extent) && is_linear(other)) || same(copy->extent, other);
    }
    if (const auto* const fill = old.as<backend::Fill>()) {
        const backend::Fill& other = *next.as<backend::Fill>();
        return (is_linear(fill->extent) && is_linear(other.extent)) ||
               (same(fill->extent, other.extent) && fill->to.row_pitch == other.to.row_pitch &&
                fill->value_bytes == other.value_bytes);
    }
    return true;
}

/// Matches old graphs and work with new ones, and then makes all the changes at once.
class Update {
public:
    /// As in CUDA, nodes are paired from the last ones backwards: the leaves in the order in which they were added, and
    /// then each node's dependencies in their order.
    UpdateOutcome match(Graph& old, const Graph& next) {
        if (old.nodes.size() != next.nodes.size()) return {TopologyChanged};
        graphs_.emplace_back(&old, &next);
        std::map<NodeId, NodeId> old_of;
        std::set<NodeId> paired;
        std::deque<NodeId> unvisited;
        const auto pair_lists = [&](const std::vector<NodeId>& olds, const std::vector<NodeId>& nexts) {
            for (std::size_t i = 0; i < nexts.size(); ++i) {
                if (i >= olds.size()) return UpdateOutcome{TopologyChanged, nexts[i]};
                const auto [known, is_new] = old_of.try_emplace(nexts[i], olds[i]);
                if (is_new ? !paired.insert(olds[i]).second : known->second != olds[i])
                    return UpdateOutcome{TopologyChanged, nexts[i]};
                if (is_new) unvisited.push_back(nexts[i]);
            }
            return UpdateOutcome{olds.size() == nexts.size() ? Updated : TopologyChanged};
        };

        UpdateOutcome outcome = pair_lists(old.leaves(), next.leaves());
        for (; outcome.result == Updated && !unvisited.empty(); unvisited.pop_front()) {
            const NodeId id = unvisited.front();
            const Node& source = next.nodes.at(id);
            Node& target = old.nodes.at(old_of.at(id));
            if (const UpdateOutcome edges = pair_lists(target.after, source.after); edges.result != Updated)
                return {edges.result, id, edges.node};
            outcome = match(target.work, source.work, id);
        }
        return outcome;
    }

    UpdateOutcome match(NodeWork& old, const NodeWork& next, NodeId id) {
        if (old.type() != next.type()) return {NodeTypeChanged, id};
        if (old.command && !keeps_shape(*old.command, *next.command)) return {ParametersChanged, id};
        if (old.subgraphs.size() != next.subgraphs.size()) return {NotSupported, id};
        if (old.condition && old.condition->kind != next.condition->kind) return {NotSupported, id};
        work_.emplace_back(&old, &next);
        UpdateOutcome outcome;
        for (std::size_t i = 0; i < old.subgraphs.size() && outcome.result == Updated; ++i)
            outcome = match(*old.subgraphs[i], *next.subgraphs[i]);
        return outcome;
    }

    /// The old graphs stay, since the program goes on naming their nodes by the old handles.
    void apply() const {
        for (const auto& [old, next] : work_) {
            auto subgraphs = std::move(old->subgraphs);
            *old = *next;
            old->subgraphs = std::move(subgraphs);
        }
        for (const auto& [old, next] : graphs_) {
            old->conditions = next->conditions;
            old->user_objects = next->user_objects;
        }
    }

private:
    std::vector<std::pair<Graph*, const Graph*>> graphs_;
    std::vector<std::pair<NodeWork*, const NodeWork*>> work_;
};

}  // namespace

UpdateOutcome update(Context& context, ExecutableGraph& executable, const Graph& source) {
    check_graph(context, source);
    Update changes;
    const UpdateOutcome outcome = changes.match(*executable.graph, source);
    if (outcome.result != Updated) return outcome;
    executable.keep_user_objects_for_launches();
    changes.apply();
    return outcome;
}

void update_node(ExecutableGraph& executable, NodeId id, NodeWork work) {
    NodeWork& old = executable.node(id).work;
    require(old.type() == work.type() && !old.allocation && !old.condition);
    Update changes;
    if (changes.match(old, work, id).result != Updated) {
        if (old.command) throw Misuse(ErrorCode::InvalidValue, "a copy or a fill of several rows must keep its shape");
        throw Misuse(ErrorCode::GraphUpdateFailed, "the new child graph does not match the old one");
    }
    if (!old.subgraphs.empty()) executable.keep_user_objects_for_launches();
    changes.apply();
}

}  // namespace simt::runtime
