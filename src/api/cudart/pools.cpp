// Stream-ordered allocation and memory pools.
#include "runtime/pools.hpp"

#include <cstring>

#include "api/cudart/translate.hpp"

using namespace simt;
using namespace simt::cudart;

namespace {

struct PoolAttribute {
    std::atomic<u64> Pool::*field;
    std::size_t bytes;  ///< The size of the variable that the program passes.
};

// A pool holds no spare memory, so what it has reserved is what is in use.
constexpr std::pair<cudaMemPoolAttr, PoolAttribute> kAttributes[] = {
    {cudaMemPoolReuseFollowEventDependencies, {&Pool::reuse_follows_events, sizeof(int)}},
    {cudaMemPoolReuseAllowOpportunistic, {&Pool::reuse_is_opportunistic, sizeof(int)}},
    {cudaMemPoolReuseAllowInternalDependencies, {&Pool::reuse_adds_dependencies, sizeof(int)}},
    {cudaMemPoolAttrReleaseThreshold, {&Pool::release_threshold, sizeof(u64)}},
    {cudaMemPoolAttrReservedMemCurrent, {&Pool::used_bytes, sizeof(u64)}},
    {cudaMemPoolAttrReservedMemHigh, {&Pool::peak_used_bytes, sizeof(u64)}},
    {cudaMemPoolAttrUsedMemCurrent, {&Pool::used_bytes, sizeof(u64)}},
    {cudaMemPoolAttrUsedMemHigh, {&Pool::peak_used_bytes, sizeof(u64)}},
};

}  // namespace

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

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
    return device_call([&](Context&) {
        require(deref(properties).allocType == cudaMemAllocationTypePinned);
        if (properties->location.type != cudaMemLocationTypeDevice || properties->handleTypes != cudaMemHandleTypeNone)
            throw Failure(Failure::Kind::Unsupported,
                          "cudaMemPoolCreate: simt has no pools on the host, or for other processes");
        deref(pool) = handle_of(create_pool(context_of(properties->location.id)));
    });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
    return device_call([&](Context& context) { destroy_pool(context, id_of(pool)); });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    return device_call([&](Context& context) {
        const auto [field, bytes] = from_cuda(kAttributes, attribute);
        const u64 number = *find_pool(context, id_of(pool)).*field;
        require(value != nullptr);
        std::memcpy(value, &number, bytes);
    });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    return device_call([&](Context& context) {
        const auto [field, bytes] = from_cuda(kAttributes, attribute);
        require(value != nullptr && field != &Pool::used_bytes);
        u64 number = 0;
        std::memcpy(&number, value, bytes);
        const std::shared_ptr<Pool> target = find_pool(context, id_of(pool));
        // Resetting the peak of reserved memory must leave the peak of used memory alone, and they are one field.
        if (attribute != cudaMemPoolAttrReservedMemHigh) *target.*field = number;
    });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*bytes_to_keep*/) {
    return device_call([&](Context& context) { find_pool(context, id_of(pool)); });
}
