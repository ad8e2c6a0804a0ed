// Managed memory is in one place here, so these calls check their arguments and have nothing to move.
#include "runtime/addresses.hpp"
#include "runtime/entry.hpp"

using namespace simt;
using namespace simt::runtime;

namespace {

backend::MemoryRange managed_range(Context& context, const void* pointer, u64 bytes) {
    const auto range = context.backend().find(address_of(pointer));
    if (!range || memory_type(range) != cudaMemoryTypeManaged) throw CudaError(cudaErrorInvalidValue);
    require(bytes <= bytes_left(*range, address_of(pointer)));
    return *range;
}

void require_location(cudaMemLocation location, cudaError_t unknown_device) {
    require_between(location.type, cudaMemLocationTypeDevice, cudaMemLocationTypeHostNumaCurrent);
    require(location.type != cudaMemLocationTypeDevice ||
                (location.id >= 0 && location.id < std::ssize(Process::get().contexts())),
            unknown_device);
}

}  // namespace

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice, cudaMemLocation location) {
    return device_call([&](Context& context) {
        require(bytes > 0);
        require_between(advice, cudaMemAdviseSetReadMostly, cudaMemAdviseUnsetAccessedBy);
        require_location(location, cudaErrorInvalidValue);
        managed_range(context, pointer, bytes);
    });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation location, unsigned flags,
                                 cudaStream_t stream) {
    return device_call([&](Context& context) {
        require(bytes > 0);
        require_flags(flags, 0);
        require_location(location, cudaErrorInvalidDevice);
        managed_range(context, pointer, bytes);
        context.stream(stream);
    });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes, unsigned flags) {
    return device_call([&](Context& context) {
        const bool legacy = context.stream(stream).is_legacy;
        require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
                (flags == cudaMemAttachSingle && !legacy));
        const backend::MemoryRange range = managed_range(context, pointer, bytes);
        require(range.address == address_of(pointer) && (bytes == 0 || bytes == range.size));
    });
}
