// Stream-ordered allocation. Memory is there at once and never used again, so a pool only keeps accounts.
#include <cstring>

#include "api/cudart/works.hpp"
#include "runtime/addresses.hpp"
#include "runtime/capture.hpp"
#include "runtime/entry.hpp"

using namespace simt;
using namespace simt::runtime;
using backend::MemoryKind;

namespace {

std::shared_ptr<Pool> pool_of(Context& context, cudaMemPool_t handle) {
    const auto pool = context.state().pools.find(handle);
    if (!pool) throw Misuse(cudaErrorInvalidValue, "the memory pool was never created, or has been destroyed");
    return *pool;
}

std::size_t size_of(cudaMemPoolAttr attribute) {
    require_between(attribute, cudaMemPoolReuseFollowEventDependencies, cudaMemPoolAttrUsedMemHigh);
    return attribute < cudaMemPoolAttrReleaseThreshold ? sizeof(int) : sizeof(u64);
}

void allocate_from(Context& context, cudaMemPool_t handle, void** pointer, u64 bytes, cudaStream_t stream) {
    const std::shared_ptr<Pool> pool = pool_of(context, handle);
    Context& owner = Process::get().context(static_cast<int>(pool->device));
    if (capture_of(context, context.stream(stream))) {
        result(pointer) = allocate_for_graph(owner, bytes);
        return submit(context, stream, {cudaGraphNodeTypeMemAlloc});
    }
    owner.release_finished();
    allocate(owner, MemoryKind::Device, pointer, bytes);
    if (bytes == 0) return;
    const u64 used = pool->values[cudaMemPoolAttrUsedMemCurrent] += bytes;
    pool->values[cudaMemPoolAttrUsedMemHigh] = std::max<u64>(pool->values[cudaMemPoolAttrUsedMemHigh], used);
    context.state().pools_of_memory.set(address_of(*pointer), pool);
}

}  // namespace

void* simt::runtime::allocate_for_graph(Context& context, u64 bytes) {
    void* pointer = nullptr;
    allocate(context, MemoryKind::Device, &pointer, bytes);
    context.state().allocations.remove(address_of(pointer));
    context.state().graph_memory.set(address_of(pointer), true);
    return pointer;
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
    return device_call([&](Context& context) {
        Context& owner = Process::get().context(static_cast<int>(context.stream(stream).device));
        allocate_from(context, owner.settings().pool, pointer, bytes, stream);
    });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
    return device_call([&](Context& context) { allocate_from(context, pool, pointer, bytes, stream); });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
    return device_call([&](Context& context) {
        if (pointer == nullptr) return;
        const backend::MemoryRange range = releasable(context, pointer, MemoryKind::Device);
        if (context.state().graph_memory.find(range.address))
            return submit(context, stream, {cudaGraphNodeTypeMemFree});
        const auto marker = context.backend().mark(*uncaptured(context, stream));
        if (!context.release_after(marker, range, CallSite::capture().deferred()))
            throw MemoryMisuse(bad_pointer_reason(context, range.address, "is being freed already"));
    });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
    return device_call([&](Context&) { result(pool) = Process::get().context(device).default_pool(); });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
    return device_call([&](Context&) { result(pool) = Process::get().context(device).settings().pool; });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
    return device_call([&](Context& context) {
        require(static_cast<int>(pool_of(context, pool)->device) == device);
        Process::get().context(device).settings().pool = pool;
    });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
    return device_call([&](Context&) {
        require(result(properties).allocType == cudaMemAllocationTypePinned);
        if (properties->location.type != cudaMemLocationTypeDevice || properties->handleTypes != cudaMemHandleTypeNone)
            throw Failure(Failure::Kind::Unsupported,
                          "cudaMemPoolCreate: simt has no pools on the host, or for other processes");
        result(pool) = Process::get().context(properties->location.id).new_pool();
    });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
    return device_call([&](Context& context) {
        Context& owner = Process::get().context(static_cast<int>(pool_of(context, pool)->device));
        require(pool != owner.default_pool());
        if (owner.settings().pool == pool) owner.settings().pool = owner.default_pool();
        context.state().pools.erase(pool);
    });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    return device_call([&](Context& context) {
        const std::size_t size = size_of(attribute);
        const bool is_reserve =
            attribute == cudaMemPoolAttrReservedMemCurrent || attribute == cudaMemPoolAttrReservedMemHigh;
        constexpr int kToUsed = cudaMemPoolAttrUsedMemCurrent - cudaMemPoolAttrReservedMemCurrent;
        const u64 number = pool_of(context, pool)->values[attribute + (is_reserve ? kToUsed : 0)];
        require(value != nullptr);
        std::memcpy(value, &number, size);
    });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    return device_call([&](Context& context) {
        require(value != nullptr && attribute != cudaMemPoolAttrReservedMemCurrent &&
                attribute != cudaMemPoolAttrUsedMemCurrent);
        u64 number = 0;
        std::memcpy(&number, value, size_of(attribute));
        pool_of(context, pool)->values[attribute] = number;
    });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*bytes_to_keep*/) {
    return device_call([&](Context& context) { pool_of(context, pool); });
}
