#include "runtime/graph_dot.hpp"

#include <fmt/core.h>

#include <iomanip>
#include <sstream>

#include "support/text.hpp"

namespace simt::runtime {
namespace {

std::string bytes_in(const Extent& extent) { return counted(extent.width * extent.rows * extent.slices, "byte"); }

std::string label_of(const NodeWork& work) {
    switch (work.type()) {
        case NodeType::Kernel: {
            const auto* const launch = work.command->as<backend::Launch>();
            return launch != nullptr ? "kernel " + launch->name : "library call";
        }
        case NodeType::Copy: return "memcpy of " + bytes_in(work.command->as<backend::Copy>()->extent);
        case NodeType::Fill: return "memset of " + bytes_in(work.command->as<backend::Fill>()->extent);
        case NodeType::HostCall: return "host function";
        case NodeType::ChildGraph: return "child graph";
        case NodeType::Conditional: return "conditional";
        case NodeType::RecordEvent: return "event record";
        case NodeType::WaitEvent: return "event wait";
        case NodeType::WaitValue: return "value wait";
        case NodeType::Allocate: return "allocation of " + bytes_in({work.command->as<backend::Allocate>()->size});
        case NodeType::Free: return "free";
        case NodeType::Empty: break;
    }
    return "empty";
}

std::string name_of(NodeId id) { return fmt::format("node_{:x}", static_cast<u64>(id)); }

void write_nodes(std::ostream& out, const Graph& graph) {
    for (const auto& [id, node] : graph.nodes) {
        out << name_of(id) << " [label=" << std::quoted(label_of(node.work)) << "];\n";
        for (const NodeId earlier : node.after) out << name_of(earlier) << " -> " << name_of(id) << ";\n";
        for (const auto& subgraph : node.work.subgraphs) {
            out << fmt::format("subgraph cluster_{:x} {{\n", static_cast<u64>(subgraph->id));
            write_nodes(out, *subgraph);
            out << "}\n";
            if (!subgraph->nodes.empty())
                out << name_of(id) << " -> " << name_of(subgraph->nodes.begin()->first) << " [style=dashed];\n";
        }
    }
}

}  // namespace

std::string to_dot(const Graph& graph) {
    std::ostringstream out;
    out << "digraph {\n";
    write_nodes(out, graph);
    out << "}\n";
    return out.str();
}

}  // namespace simt::runtime
