// Changing what an executable graph does, without changing its topology. Earlier launches are not affected.
#pragma once

#include "runtime/executable_graph.hpp"

namespace simt::runtime {

enum class UpdateResult { Updated, TopologyChanged, NodeTypeChanged, ParametersChanged, NotSupported };

struct UpdateOutcome {
    UpdateResult result = UpdateResult::Updated;
    NodeId node{};        ///< The node of the new graph that is at fault, if there is one.
    NodeId dependency{};  ///< Its dependency, if that is what does not match.
};

/// Gives each node the work of its counterpart in `source`. Changes nothing unless all of them match.
UpdateOutcome update(Context& context, ExecutableGraph& executable, const Graph& source);
/// The same for one node. Throws a CallError unless the work matches.
void update_node(ExecutableGraph& executable, NodeId id, NodeWork work);

}  // namespace simt::runtime
