// Allocating, registering, describing and freeing memory, and the hints for managed memory.
#include "runtime/allocation.hpp"

#include "api/cudart/translate.hpp"
#include "runtime/capture.hpp"

using namespace simt;
using namespace simt::cudart;

namespace {

constexpr std::pair<cudaMemoryType, MemoryType> kMemoryTypes[] = {
    {cudaMemoryTypeUnregistered, MemoryType::Pageable},
    {cudaMemoryTypeHost, MemoryType::Pinned},
    {cudaMemoryTypeDevice, MemoryType::Device},
    {cudaMemoryTypeManaged, MemoryType::Managed},
};

void require_location(cudaMemLocation location, ErrorCode unknown_device) {
    require_one_of(location.type, {cudaMemLocationTypeDevice, cudaMemLocationTypeHost, cudaMemLocationTypeHostNuma,
                                   cudaMemLocationTypeHostNumaCurrent});
    if (location.type == cudaMemLocationTypeDevice)
        require(location.id >= 0 && location.id < s64{device_count()}, unknown_device);
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
    return device_call([&](Context& context) { allocate(context, MemoryKind::Device, pointer, bytes); });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
    return device_call([&](Context& context) {
        require(pitch != nullptr);
        *pitch = allocate_pitched(context, pointer, {width, height});
    });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
    return device_call([&](Context& context) {
        const u64 pitch = allocate_pitched(context, &deref(pointer).ptr, {extent.width, extent.height, extent.depth});
        *pointer = {pointer->ptr, pitch, extent.width, extent.height};
    });
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
    return device_call([&](Context& context) {
        require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
        allocate(context, MemoryKind::Managed, pointer, bytes);
    });
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) { return cudaHostAlloc(pointer, bytes, cudaHostAllocDefault); }

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
    return device_call([&](Context& context) {
        require_flags(flags, cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined);
        allocate_pinned(context, pointer, bytes, flags);
    });
}

cudaError_t cudaFree(void* pointer) {
    return device_call([&](Context& context) { free_memory(context, address_of(pointer), MemoryKind::Device); });
}

cudaError_t cudaFreeHost(void* pointer) {
    return device_call([&](Context& context) { free_memory(context, address_of(pointer), MemoryKind::Pinned); });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
    return device_call([&](Context& context) {
        require_flags(flags, cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterIoMemory |
                                 cudaHostRegisterReadOnly);
        register_host(context, pointer, bytes, (flags & cudaHostRegisterReadOnly) != 0,
                      flags & cudaHostRegisterPortable);
    });
}

cudaError_t cudaHostUnregister(void* pointer) {
    return device_call([&](Context& context) {
        require(pointer != nullptr);
        require(context.memory().find(address_of(pointer)).has_value(), ErrorCode::HostMemoryNotRegistered);
        free_memory(context, address_of(pointer), MemoryKind::Registered);
    });
}

cudaError_t cudaHostGetDevicePointer(void** device_pointer, void* pointer, unsigned flags) {
    return device_call([&](Context& context) {
        require_flags(flags, 0);
        require(memory_type(context.memory().find(address_of(pointer))) == MemoryType::Pinned);
        deref(device_pointer) = pointer;
    });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
    return device_call(
        [&](Context& context) { deref(flags) = pinned_flags(context, address_of(pointer)) | cudaHostAllocMapped; });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    return api_call([&](Context& context) {
        const auto range = context.memory().find(address_of(pointer));
        void* same = const_cast<void*>(pointer);
        // The fields are set one by one, because CUDA 12's struct ends after these four.
        cudaPointerAttributes& found = deref(attributes);
        found.type = to_cuda(kMemoryTypes, memory_type(range));
        found.device = range ? static_cast<int>(range->device) : cudaInvalidDeviceId;
        found.devicePointer = range ? same : nullptr;
        found.hostPointer = !range || range->host_visible ? same : nullptr;
    });
}

cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
    return device_call([&](Context& context) {
        if (free_bytes != nullptr) *free_bytes = context.memory().free_bytes();
        if (total_bytes != nullptr) *total_bytes = context.device().global_memory_bytes;
    });
}

// Managed memory never migrates here, so the hints below only check their arguments.

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice, cudaMemLocation location) {
    return device_call([&](Context& context) {
        require(bytes > 0);
        require_one_of(advice,
                       {cudaMemAdviseSetReadMostly, cudaMemAdviseUnsetReadMostly, cudaMemAdviseSetPreferredLocation,
                        cudaMemAdviseUnsetPreferredLocation, cudaMemAdviseSetAccessedBy, cudaMemAdviseUnsetAccessedBy});
        require_location(location, ErrorCode::InvalidValue);
        managed_range(context, address_of(pointer), bytes);
    });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation location, unsigned flags,
                                 cudaStream_t stream) {
    return device_call([&](Context& context) {
        require(bytes > 0);
        require_flags(flags, 0);
        require_location(location, ErrorCode::InvalidDevice);
        managed_range(context, address_of(pointer), bytes);
        uncaptured_stream(context, id_of(stream));
    });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes, unsigned flags) {
    return device_call([&](Context& context) {
        const bool legacy = stream_for_unsafe_call(context, id_of(stream)).is_legacy();
        require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
                (flags == cudaMemAttachSingle && !legacy));
        const MemoryRange range = managed_range(context, address_of(pointer), bytes);
        require(range.address == address_of(pointer) && (bytes == 0 || bytes == range.size));
    });
}
