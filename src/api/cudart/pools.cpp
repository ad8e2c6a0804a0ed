// Stream-ordered allocation and memory pools.
#include "runtime/pools.hpp"

#include <span>

#include "api/cudart/translate.hpp"

using namespace simt;
using namespace simt::cudart;

namespace {

constexpr std::pair<cudaMemPoolAttr, MemoryUsage::Figure> kFigures[] = {
    {cudaMemPoolAttrReservedMemCurrent, MemoryUsage::Figure::Reserved},
    {cudaMemPoolAttrReservedMemHigh, MemoryUsage::Figure::PeakReserved},
    {cudaMemPoolAttrUsedMemCurrent, MemoryUsage::Figure::Used},
    {cudaMemPoolAttrUsedMemHigh, MemoryUsage::Figure::PeakUsed},
};

/// Null unless the attribute is one of the switches, which the program passes as an int.
std::atomic<int>* switch_of(Pool& pool, cudaMemPoolAttr attribute) {
    switch (attribute) {
        case cudaMemPoolReuseFollowEventDependencies: return &pool.reuse_follows_events;
        case cudaMemPoolReuseAllowOpportunistic: return &pool.reuse_is_opportunistic;
        case cudaMemPoolReuseAllowInternalDependencies: return &pool.reuse_adds_dependencies;
        default: return nullptr;
    }
}

Context& device_of_pools(const cudaMemLocation* location, cudaMemAllocationType type) {
    return device_of_pool({.allocType = type, .location = deref(location)});
}

}  // namespace

Context& simt::cudart::device_at(cudaMemLocation location) {
    require(location.type == cudaMemLocationTypeDevice && location.id >= 0 && location.id < s64{device_count()});
    return context_of(location.id);
}

Context& simt::cudart::device_of_pool(const cudaMemPoolProps& properties) {
    const cudaMemLocationType place = properties.location.type;
    if (properties.allocType == cudaMemAllocationTypeManaged || properties.handleTypes != cudaMemHandleTypeNone ||
        place == cudaMemLocationTypeHost || place == cudaMemLocationTypeHostNuma) {
        throw Failure(Failure::Kind::Unsupported,
                      "simt has no pools of host or managed memory, or for other processes");
    }
    require(properties.allocType == cudaMemAllocationTypePinned);
    return device_at(properties.location);
}

bool simt::cudart::allows_access(cudaMemAccessFlags flags) {
    require_one_of(flags, {cudaMemAccessFlagsProtNone, cudaMemAccessFlagsProtReadWrite});
    return flags == cudaMemAccessFlagsProtReadWrite;
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
    return device_call([&](Context& context) { allocate_async(context, std::nullopt, pointer, bytes, id_of(stream)); });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
    return device_call([&](Context& context) { allocate_async(context, id_of(pool), pointer, bytes, id_of(stream)); });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
    return device_call([&](Context& context) {
        if (pointer != nullptr) free_async(context, address_of(pointer), id_of(stream));
    });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
    return device_call([&](Context&) { deref(pool) = handle_of(context_of(device).default_pool()); });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
    return device_call([&](Context&) { deref(pool) = handle_of(context_of(device).settings().pool.load()); });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
    return device_call([&](Context& context) { set_current_pool(context, device, id_of(pool)); });
}

cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t* pool, cudaMemLocation* location, cudaMemAllocationType type) {
    return device_call([&](Context&) { deref(pool) = handle_of(device_of_pools(location, type).default_pool()); });
}

cudaError_t cudaMemGetMemPool(cudaMemPool_t* pool, cudaMemLocation* location, cudaMemAllocationType type) {
    return device_call(
        [&](Context&) { deref(pool) = handle_of(device_of_pools(location, type).settings().pool.load()); });
}

cudaError_t cudaMemSetMemPool(cudaMemLocation* location, cudaMemAllocationType type, cudaMemPool_t pool) {
    return device_call([&](Context& context) {
        set_current_pool(context, static_cast<int>(device_of_pools(location, type).ordinal()), id_of(pool));
    });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
    return device_call([&](Context&) {
        require(pool != nullptr && properties != nullptr);
        *pool = handle_of(create_pool(device_of_pool(*properties), properties->maxSize));
    });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
    return device_call([&](Context& context) { destroy_pool(context, id_of(pool)); });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    return device_call([&](Context& context) {
        const std::shared_ptr<Pool> source = find_pool(context, id_of(pool));
        if (const std::atomic<int>* const setting = switch_of(*source, attribute)) {
            deref(static_cast<int*>(value)) = *setting;
        } else if (attribute == cudaMemPoolAttrReleaseThreshold) {
            deref(static_cast<u64*>(value)) = source->release_threshold;
        } else {
            deref(static_cast<u64*>(value)) = source->usage.get(from_cuda(kFigures, attribute));
        }
    });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    return device_call([&](Context& context) {
        const std::shared_ptr<Pool> target = find_pool(context, id_of(pool));
        if (std::atomic<int>* const setting = switch_of(*target, attribute)) {
            *setting = deref(static_cast<int*>(value));
        } else if (attribute == cudaMemPoolAttrReleaseThreshold) {
            target->release_threshold = deref(static_cast<u64*>(value));
        } else {
            target->usage.set(from_cuda(kFigures, attribute), deref(static_cast<u64*>(value)));
        }
    });
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t pool, cudaMemLocation* location) {
    return device_call([&](Context& context) {
        const bool is_open = find_pool(context, id_of(pool))->is_open_to(device_at(deref(location)).ordinal());
        deref(flags) = is_open ? cudaMemAccessFlagsProtReadWrite : cudaMemAccessFlagsProtNone;
    });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* accesses, size_t count) {
    return device_call([&](Context& context) {
        const std::shared_ptr<Pool> target = find_pool(context, id_of(pool));
        require(accesses != nullptr || count == 0);
        for (const cudaMemAccessDesc& access : std::span(accesses, count))
            target->set_access(device_at(access.location).ordinal(), allows_access(access.flags));
    });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytes_to_keep) {
    return device_call([&](Context& context) { trim_pool(context, id_of(pool), bytes_to_keep); });
}
