// Reading back what the nodes of a graph do.
#include "api/cudart/translate.hpp"
#include "runtime/graph_memory.hpp"
#include "runtime/kernels.hpp"

using namespace simt;
using namespace simt::cudart;

namespace {

constexpr std::pair<cudaMemcpyKind, backend::CopyDirection> kDirections[] = {
    {cudaMemcpyHostToHost, backend::CopyDirection::HostToHost},
    {cudaMemcpyHostToDevice, backend::CopyDirection::HostToDevice},
    {cudaMemcpyDeviceToHost, backend::CopyDirection::DeviceToHost},
    {cudaMemcpyDeviceToDevice, backend::CopyDirection::DeviceToDevice},
    {cudaMemcpyDefault, backend::CopyDirection::Inferred},
};

const NodeWork& work_of(Context& context, cudaGraphNode_t node, NodeType type) {
    const NodeWork& work = find_node(context, id_of(node)).work;
    if (work.type() != type) throw Misuse(ErrorCode::InvalidValue, "the node is of another type");
    return work;
}

template <class Operation>
const Operation& operation_of(Context& context, cudaGraphNode_t node, NodeType type) {
    return *work_of(context, node, type).command->as<Operation>();
}

cudaPitchedPtr pitched_pointer(const Pitched& side, const Extent& extent) {
    if (side.row_pitch == 0) return {pointer_at(side.address)};
    return {pointer_at(side.address), side.row_pitch, extent.width,
            std::max(side.slice_pitch / side.row_pitch, extent.rows)};
}

}  // namespace

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* parameters) {
    return device_call([&](Context& context) {
        const KernelCall& call = stored_call(find_node(context, id_of(node))).call;
        const auto dim3_of = [](Dim3 size) { return dim3(size.x, size.y, size.z); };
        deref(parameters) = {const_cast<void*>(call.function), dim3_of(call.shape.grid), dim3_of(call.shape.block),
                             static_cast<unsigned>(call.shape.dynamic_shared_bytes), call.arguments};
    });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* parameters) {
    return device_call([&](Context& context) {
        const NodeWork& work = work_of(context, node, NodeType::Copy);
        const backend::Copy& copy = *work.command->as<backend::Copy>();
        const auto* const given = std::any_cast<cudaMemcpy3DParms>(&work.parameters);
        deref(parameters) = given != nullptr ? *given
                                             : cudaMemcpy3DParms{
                                                   .srcPtr = pitched_pointer(copy.from, copy.extent),
                                                   .dstPtr = pitched_pointer(copy.to, copy.extent),
                                                   .extent = {copy.extent.width, copy.extent.rows, copy.extent.slices},
                                                   .kind = to_cuda(kDirections, copy.direction),
                                               };
    });
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* parameters) {
    return device_call([&](Context& context) {
        const auto& [to, extent, value, value_bytes] = operation_of<Fill>(context, node, NodeType::Fill);
        if (extent.slices > 1 && to.slice_pitch != to.row_pitch * extent.rows)
            throw Failure(Failure::Kind::Unsupported, "simt cannot describe the node of a 3-D fill that skips rows");
        deref(parameters) = {pointer_at(to.address),     to.row_pitch, value, value_bytes, extent.width / value_bytes,
                             extent.rows * extent.slices};
    });
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* parameters) {
    return device_call([&](Context& context) {
        const auto& call = operation_of<backend::HostCall>(context, node, NodeType::HostCall);
        deref(parameters) = {call.function, call.argument};
    });
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* graph) {
    return device_call([&](Context& context) {
        deref(graph) = handle_of(work_of(context, node, NodeType::ChildGraph).subgraphs.front()->id);
    });
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
    return device_call([&](Context& context) {
        deref(event) = handle_of(operation_of<backend::RecordEvent>(context, node, NodeType::RecordEvent).event);
    });
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
    return device_call([&](Context& context) {
        deref(event) = handle_of(operation_of<backend::WaitEvent>(context, node, NodeType::WaitEvent).event);
    });
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, cudaMemAllocNodeParams* parameters) {
    return device_call([&](Context& context) {
        const NodeWork& work = work_of(context, node, NodeType::Allocate);
        const auto* const accesses = std::any_cast<std::vector<cudaMemAccessDesc>>(&work.parameters);
        deref(parameters) = {
            .poolProps = {.allocType = cudaMemAllocationTypePinned,
                          .location = {cudaMemLocationTypeDevice, static_cast<int>(work.allocation->device())}},
            .accessDescs = accesses != nullptr ? accesses->data() : nullptr,
            .accessDescCount = accesses != nullptr ? accesses->size() : 0,
            .bytesize = work.allocation->size(),
            .dptr = pointer_at(work.allocation->address()),
        };
    });
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* pointer) {
    return device_call([&](Context& context) {
        deref(static_cast<void**>(pointer)) = pointer_at(work_of(context, node, NodeType::Free).allocation->address());
    });
}
