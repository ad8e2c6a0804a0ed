// Graphs as a whole: creating them, their nodes and edges, user objects and the memory of graphs.
#include <span>

#include "api/cudart/translate.hpp"
#include "runtime/conditionals.hpp"
#include "runtime/context.hpp"
#include "runtime/graph_dot.hpp"
#include "runtime/user_objects.hpp"
#include "support/files.hpp"

using namespace simt;
using namespace simt::cudart;

namespace {

constexpr std::pair<cudaGraphNodeType, NodeType> kNodeTypes[] = {
    {cudaGraphNodeTypeEmpty, NodeType::Empty},
    {cudaGraphNodeTypeKernel, NodeType::Kernel},
    {cudaGraphNodeTypeMemcpy, NodeType::Copy},
    {cudaGraphNodeTypeMemset, NodeType::Fill},
    {cudaGraphNodeTypeHost, NodeType::HostCall},
    {cudaGraphNodeTypeGraph, NodeType::ChildGraph},
    {cudaGraphNodeTypeConditional, NodeType::Conditional},
    {cudaGraphNodeTypeEventRecord, NodeType::RecordEvent},
    {cudaGraphNodeTypeWaitEvent, NodeType::WaitEvent},
    {cudaGraphNodeType{12},
     NodeType::WaitValue},  // Only the driver API names this type, as a batch of memory operations.
    {cudaGraphNodeTypeMemAlloc, NodeType::Allocate},
    {cudaGraphNodeTypeMemFree, NodeType::Free},
};

constexpr std::pair<cudaGraphMemAttributeType, MemoryUsage::Figure> kMemoryAttributes[] = {
    {cudaGraphMemAttrUsedMemCurrent, MemoryUsage::Figure::Used},
    {cudaGraphMemAttrUsedMemHigh, MemoryUsage::Figure::PeakUsed},
    {cudaGraphMemAttrReservedMemCurrent, MemoryUsage::Figure::Reserved},
    {cudaGraphMemAttrReservedMemHigh, MemoryUsage::Figure::PeakReserved},
};

/// With no `out`, `count` receives the length of the list. Otherwise it is the capacity, and receives how much is used.
/// Edges keep no data, since CUDA allows even a programmatic edge to wait for the whole of the earlier node.
void copy_out(const std::vector<NodeId>& nodes, cudaGraphNode_t* out, size_t& count,
              cudaGraphEdgeData* edges = nullptr) {
    if (out != nullptr) {
        require(count > 0);
        for (size_t i = 0; i < count; ++i) out[i] = i < nodes.size() ? handle_of(nodes[i]) : nullptr;
        if (edges != nullptr) std::fill_n(edges, count, cudaGraphEdgeData{});
    }
    count = out == nullptr ? nodes.size() : std::min(count, nodes.size());
}

void change_edges(Graph& graph, void (Graph::*change)(NodeId, NodeId), const cudaGraphNode_t* from,
                  const cudaGraphNode_t* to, size_t count) {
    require(count == 0 || (from != nullptr && to != nullptr));
    for (size_t i = 0; i < count; ++i) (graph.*change)(id_of(from[i]), id_of(to[i]));
}

}  // namespace

std::vector<NodeId> simt::cudart::ids_of(const cudaGraphNode_t* nodes, size_t count) {
    require(nodes != nullptr || count == 0);
    std::vector<NodeId> ids;
    for (cudaGraphNode_t node : std::span(nodes, count)) ids.push_back(id_of(node));
    return ids;
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
    return device_call([&](Context& context) {
        require(flags == 0 && graph != nullptr);
        *graph = handle_of(create_graph(context));
    });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
    return device_call([&](Context& context) {
        require(clone != nullptr);
        *clone = handle_of(clone_graph(context, id_of(graph)));
    });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* node, cudaGraphNode_t original, cudaGraph_t clone) {
    return device_call([&](Context& context) {
        const auto graph = find_graph(context, id_of(clone));
        const auto found = graph->clones.find(id_of(original));
        require(found != graph->clones.end() && graph->nodes.contains(found->second));
        deref(node) = handle_of(found->second);
    });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    return device_call([&](Context& context) { destroy_graph(context, id_of(graph)); });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
    return device_call([&](Context& context) { destroy_node(context, id_of(node)); });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData* /*edges*/, size_t count) {
    return device_call([&](Context& context) {
        change_edges(*find_graph(context, id_of(graph)), &Graph::add_dependency, from, to, count);
    });
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                        const cudaGraphEdgeData* /*edges*/, size_t count) {
    return device_call([&](Context& context) {
        change_edges(*find_graph(context, id_of(graph)), &Graph::remove_dependency, from, to, count);
    });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
    return device_call([&](Context& context) {
        std::vector<NodeId> all;
        for (const auto& [id, node] : find_graph(context, id_of(graph))->nodes) all.push_back(id);
        copy_out(all, nodes, deref(count));
    });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
    return device_call([&](Context& context) {
        std::vector<NodeId> roots;
        for (const auto& [id, node] : find_graph(context, id_of(graph))->nodes) {
            if (node.after.empty()) roots.push_back(id);
        }
        copy_out(roots, nodes, deref(count));
    });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, cudaGraphEdgeData* edges,
                              size_t* count) {
    return device_call([&](Context& context) {
        require((from == nullptr) == (to == nullptr));
        std::vector<NodeId> earlier;
        std::vector<NodeId> later;
        for (const auto& [id, node] : find_graph(context, id_of(graph))->nodes) {
            earlier.insert(earlier.end(), node.after.begin(), node.after.end());
            later.resize(earlier.size(), id);
        }
        size_t capacity = deref(count);
        copy_out(earlier, from, capacity, edges);
        copy_out(later, to, *count);
    });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
                                         size_t* count) {
    return device_call(
        [&](Context& context) { copy_out(find_node(context, id_of(node)).after, nodes, deref(count), edges); });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
                                           size_t* count) {
    return device_call([&](Context& context) {
        copy_out(graph_holding(context, id_of(node))->dependents_of(id_of(node)), nodes, deref(count), edges);
    });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
    return device_call(
        [&](Context& context) { deref(type) = to_cuda(kNodeTypes, find_node(context, id_of(node)).work.type()); });
}

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* handle, cudaGraph_t graph, unsigned value,
                                             unsigned flags) {
    return device_call([&](Context& context) {
        require_flags(flags, cudaGraphCondAssignDefault);
        require(handle != nullptr);
        *handle = create_condition(context, *find_graph(context, id_of(graph)),
                                   flags == 0 ? std::nullopt : std::optional(value));
    });
}

// The flags ask for more detail, in a form that CUDA does not specify.
cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned /*flags*/) {
    return device_call([&](Context& context) {
        require(path != nullptr);
        const std::string text = to_dot(*find_graph(context, id_of(graph)));
        try {
            replace_file(path, text);
        } catch (const Failure& failure) {
            throw Misuse(ErrorCode::OperatingSystem, failure.what());
        }
    });
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, void* data, cudaHostFn_t destroy, unsigned count,
                                 unsigned flags) {
    return device_call([&](Context& context) {
        require(object != nullptr && flags == cudaUserObjectNoDestructorSync);
        *object = handle_of(create_user_object(context, destroy, data, count));
    });
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned count) {
    return api_call([&](Context& context) { find_user_object(context, id_of(object))->retain(count); });
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count) {
    return api_call([&](Context& context) { find_user_object(context, id_of(object))->release(count); });
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count, unsigned flags) {
    return device_call([&](Context& context) {
        require_flags(flags, cudaGraphUserObjectMove);
        retain_user_object(context, *find_graph(context, id_of(graph)), id_of(object), count, flags != 0);
    });
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count) {
    return device_call(
        [&](Context& context) { release_user_object(*find_graph(context, id_of(graph)), id_of(object), count); });
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* value) {
    return device_call([&](Context&) {
        deref(static_cast<u64*>(value)) =
            context_of(device).graph_memory().get(from_cuda(kMemoryAttributes, attribute));
    });
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* value) {
    return device_call([&](Context&) {
        context_of(device).graph_memory().set(from_cuda(kMemoryAttributes, attribute), deref(static_cast<u64*>(value)));
    });
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
    return device_call([&](Context&) { context_of(device).graph_memory().trim(0); });
}
