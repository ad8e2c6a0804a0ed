// Allocating, registering, describing and freeing memory.
#include "api/cudart/works.hpp"
#include "runtime/addresses.hpp"
#include "runtime/capture.hpp"
#include "runtime/entry.hpp"

using namespace simt;
using namespace simt::runtime;
using backend::MemoryKind;

namespace {

constexpr u64 kPitchAlignment = 512;

/// Not in a stream's order, which a capture may forbid.
void allocate_now(Context& context, MemoryKind kind, void** pointer, u64 bytes) {
    require_no_capture(context, false);
    allocate(context, kind, pointer, bytes);
}

/// Returns the pitch.
u64 allocate_pitched(Context& context, void** pointer, cudaExtent extent) {
    const u64 pitch = extent.height == 0 || extent.depth == 0 ? 0 : align_up<u64>(extent.width, kPitchAlignment);
    u64 bytes = 0;
    require(extent.width <= SIZE_MAX - kPitchAlignment && !__builtin_mul_overflow(pitch, extent.height, &bytes) &&
            !__builtin_mul_overflow(bytes, extent.depth, &bytes));
    allocate_now(context, MemoryKind::Device, pointer, bytes);
    return pitch;
}

void release(Context& context, void* pointer, MemoryKind expected) {
    require_no_capture(context, false);
    const backend::MemoryRange range = releasable(context, pointer, expected);
    // Queued work may still use it.
    for (Context& each : Process::get().contexts()) each.backend().synchronize();
    context.synchronize();
    if (!context.state().graph_memory.find(range.address))
        require(context.release(range, CallSite::capture().deferred()));
}

backend::MemoryRange host_range(Context& context, const void* pointer) {
    const auto range = context.backend().find(address_of(pointer));
    if (!range || memory_type(range) != cudaMemoryTypeHost) throw CudaError(cudaErrorInvalidValue);
    return *range;
}

}  // namespace

void simt::runtime::allocate(Context& context, MemoryKind kind, void** pointer, u64 bytes) {
    result(pointer) = nullptr;
    if (bytes == 0) return;
    const CallSite site = CallSite::capture();
    const auto attempt = [&] { return context.backend().allocate(kind, bytes, pointer, site.deferred()); };
    std::optional<Address> address = attempt();
    if (!address && context.release_pending()) address = attempt();
    if (!address) throw CudaError(cudaErrorMemoryAllocation);
    if (Process::get().checks()) context.state().allocations.add(*address, bytes, kind, site);
    *pointer = pointer_at(*address);
}

backend::MemoryRange simt::runtime::releasable(Context& context, void* pointer, MemoryKind expected) {
    const Address address = address_of(pointer);
    const auto refuse = [&](const std::string& complaint) {
        throw MemoryMisuse(bad_pointer_reason(context, address, complaint));
    };
    const auto range = context.backend().find(address);
    if (!range) refuse("is not allocated");
    if (range->kind == MemoryKind::Variable) refuse("is a variable");
    if (releaser_of(range->kind) != releaser_of(expected)) refuse("needs " + std::string(releaser_of(range->kind)));
    if (range->address != address) refuse("is not the start of its allocation");
    return *range;
}

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
    return device_call([&](Context& context) { allocate_now(context, MemoryKind::Device, pointer, bytes); });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
    return device_call([&](Context& context) {
        require(pitch != nullptr);
        *pitch = allocate_pitched(context, pointer, {width, height, 1});
    });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
    return device_call([&](Context& context) {
        const u64 pitch = allocate_pitched(context, &result(pointer).ptr, extent);
        *pointer = {pointer->ptr, pitch, extent.width, extent.height};
    });
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
    return device_call([&](Context& context) {
        require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
        allocate_now(context, MemoryKind::Managed, pointer, bytes);
    });
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) { return cudaHostAlloc(pointer, bytes, cudaHostAllocDefault); }

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
    return device_call([&](Context& context) {
        require_flags(flags, cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined);
        allocate_now(context, MemoryKind::Pinned, pointer, bytes);
        context.state().host_flags.set(address_of(*pointer), flags);
    });
}

cudaError_t cudaFree(void* pointer) {
    return device_call([&](Context& context) {
        if (pointer != nullptr) release(context, pointer, MemoryKind::Device);
    });
}

cudaError_t cudaFreeHost(void* pointer) {
    return device_call([&](Context& context) {
        if (pointer != nullptr) release(context, pointer, MemoryKind::Pinned);
    });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
    return device_call([&](Context& context) {
        require_flags(flags, cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterIoMemory |
                                 cudaHostRegisterReadOnly);
        const Address address = address_of(pointer);
        const auto range = context.backend().find(address);
        require(!range || range->kind == MemoryKind::Registered);
        // Kernels may write to whatever is registered, and must not be able to crash the process by it.
        const bool writable = bytes > 0 && host_can_access(address, bytes, Access::Write);
        if (!writable && bytes > 0 && (flags & cudaHostRegisterReadOnly) != 0 &&
            host_can_access(address, bytes, Access::Read)) {
            throw Failure(Failure::Kind::Unsupported, "cudaHostRegister of read-only pages is not supported");
        }
        require(writable);
        require(context.backend().register_host(pointer, bytes), cudaErrorHostMemoryAlreadyRegistered);
        context.state().host_flags.set(address, flags & cudaHostRegisterPortable);
    });
}

cudaError_t cudaHostUnregister(void* pointer) {
    return device_call([&](Context& context) {
        require(pointer != nullptr);
        require(context.backend().find(address_of(pointer)).has_value(), cudaErrorHostMemoryNotRegistered);
        release(context, pointer, MemoryKind::Registered);
    });
}

cudaError_t cudaHostGetDevicePointer(void** device_pointer, void* pointer, unsigned flags) {
    return device_call([&](Context& context) {
        require_flags(flags, 0);
        host_range(context, pointer);
        result(device_pointer) = pointer;
    });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
    return device_call([&](Context& context) {
        const Address start = host_range(context, pointer).address;
        result(flags) = context.state().host_flags.find(start).value_or(0) | cudaHostAllocMapped;
    });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    return host_call([&](Context& context) {
        const auto range = context.backend().find(address_of(pointer));
        void* same = const_cast<void*>(pointer);
        // Field by field: CUDA 12's struct ends after these four.
        cudaPointerAttributes& found = result(attributes);
        found.type = memory_type(range);
        found.device = range ? static_cast<int>(range->device) : cudaInvalidDeviceId;
        found.devicePointer = range ? same : nullptr;
        found.hostPointer = !range || range->host_visible ? same : nullptr;
    });
}

cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
    return device_call([&](Context& context) {
        if (free_bytes != nullptr) *free_bytes = context.backend().free_memory_bytes();
        if (total_bytes != nullptr) *total_bytes = context.device().global_memory_bytes;
    });
}
