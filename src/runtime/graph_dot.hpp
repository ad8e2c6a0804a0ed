#pragma once

#include <string>

#include "runtime/graph.hpp"

namespace simt::runtime {

/// The graph in Graphviz's DOT language. Each nested graph is a cluster, which a dashed edge ties to its node.
std::string to_dot(const Graph& graph);

}  // namespace simt::runtime
