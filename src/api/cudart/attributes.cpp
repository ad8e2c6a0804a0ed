// The launch attributes of streams and of kernel nodes.
#include "api/cudart/translate.hpp"
#include "runtime/kernels.hpp"
#include "runtime/streams.hpp"

using namespace simt;
using namespace simt::cudart;

namespace {

using Value = cudaLaunchAttributeValue;

void require_stream_hint(cudaLaunchAttributeID id) {
    require_one_of(id, {cudaLaunchAttributeAccessPolicyWindow, cudaLaunchAttributeSynchronizationPolicy,
                        cudaLaunchAttributeMemSyncDomainMap, cudaLaunchAttributeMemSyncDomain});
}

void require_node_hint(cudaLaunchAttributeID id) {
    if (id == cudaLaunchAttributeDeviceUpdatableKernelNode)
        throw Failure(Failure::Kind::Unsupported, "a kernel cannot update a graph's nodes in simt");
    require_one_of(id, {cudaLaunchAttributeAccessPolicyWindow, cudaLaunchAttributePriority,
                        cudaLaunchAttributeClusterSchedulingPolicyPreference, cudaLaunchAttributeMemSyncDomainMap,
                        cudaLaunchAttributeMemSyncDomain, cudaLaunchAttributePreferredSharedMemoryCarveout});
}

Value hint_in(const Hints& hints, cudaLaunchAttributeID id) {
    if (const auto found = hints.find(id); found != hints.end()) return std::any_cast<Value>(found->second);
    Value unset{};
    if (id == cudaLaunchAttributeSynchronizationPolicy)
        unset.syncPolicy = cudaSynchronizationPolicy{~0U};  // As on a GPU.
    return unset;
}

}  // namespace

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaLaunchAttributeID id, Value* value) {
    return device_call([&](Context& context) {
        if (id == cudaLaunchAttributePriority) {
            deref(value).priority = stream_priority(context, id_of(stream));
        } else {
            require_stream_hint(id);
            deref(value) = hint_in(stream_hints(context, id_of(stream)), id);
        }
    });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaLaunchAttributeID id, const Value* value) {
    return device_call([&](Context& context) {
        if (id == cudaLaunchAttributePriority)
            return set_stream_priority(context, id_of(stream), deref(value).priority);
        require_stream_hint(id);
        Hints hints = stream_hints(context, id_of(stream));
        hints[id] = deref(value);
        set_stream_hints(context, id_of(stream), std::move(hints));
    });
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
    return device_call([&](Context& context) {
        set_stream_priority(context, id_of(to), stream_priority(context, id_of(from)));
        set_stream_hints(context, id_of(to), stream_hints(context, id_of(from)));
    });
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID id, Value* value) {
    return device_call([&](Context& context) {
        const Node& source = find_node(context, id_of(node));
        const KernelCall& call = stored_call(source).call;
        if (id == cudaLaunchAttributeCooperative) {
            deref(value).cooperative = call.is_cooperative ? 1 : 0;
        } else if (id == cudaLaunchAttributeClusterDimension) {
            const auto [x, y, z] = call.shape.cluster.value_or(Dim3{0, 0, 0});
            deref(value).clusterDim = {x, y, z};
        } else {
            require_node_hint(id);
            deref(value) = hint_in(source.hints, id);
        }
    });
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID id, const Value* value) {
    return device_call([&](Context& context) {
        Node& target = find_node(context, id_of(node));
        KernelCall call = stored_call(target).call;
        if (id == cudaLaunchAttributeCooperative || id == cudaLaunchAttributeClusterDimension) {
            apply({id, deref(value)}, call);
            target.work = kernel_node(context_of(stored_call(target).device), call);
        } else {
            require_node_hint(id);
            target.hints[id] = deref(value);
        }
    });
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from) {
    return device_call([&](Context& context) {
        Node& target = find_node(context, id_of(to));
        const Node& source = find_node(context, id_of(from));
        target.work = changed_kernel_node(context_of(stored_call(target).device), source, stored_call(target).call);
        target.hints = source.hints;
    });
}
