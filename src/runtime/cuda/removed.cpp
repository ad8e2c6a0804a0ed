// What programs built with CUDA 12 call, and CUDA 13 renamed, changed or dropped.
#include "runtime/cuda/removed.hpp"

#include <cuda_runtime_api.h>

namespace {

cudaMemLocation location_of(int device) {
    return device == cudaCpuDeviceId ? cudaMemLocation{cudaMemLocationTypeHost, 0}
                                     : cudaMemLocation{cudaMemLocationTypeDevice, device};
}

}  // namespace

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
cudaError_t cudaThreadGetLimit(size_t* value, cudaLimit limit) { return cudaDeviceGetLimit(value, limit); }
cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) { return cudaDeviceSetLimit(limit, value); }
cudaError_t cudaThreadGetCacheConfig(cudaFuncCache* config) { return cudaDeviceGetCacheConfig(config); }
cudaError_t cudaThreadSetCacheConfig(cudaFuncCache config) { return cudaDeviceSetCacheConfig(config); }

// These converted for GPUs that had no doubles.
cudaError_t cudaSetDoubleForDevice(double* /*value*/) { return cudaSuccess; }
cudaError_t cudaSetDoubleForHost(double* /*value*/) { return cudaSuccess; }

cudaError_t cudaEventElapsedTime_v2(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
    return cudaEventElapsedTime(milliseconds, start, end);
}

cudaError_t cudaMemAdvise_v2(const void* pointer, size_t bytes, cudaMemoryAdvise advice, cudaMemLocation location) {
    return cudaMemAdvise(pointer, bytes, advice, location);
}

cudaError_t cudaMemPrefetchAsync_v2(const void* pointer, size_t bytes, cudaMemLocation location, unsigned flags,
                                    cudaStream_t stream) {
    return cudaMemPrefetchAsync(pointer, bytes, location, flags, stream);
}

// The same names take other parameters in CUDA 12, so only the symbol's version tells the two apart. A prefetch
// queues nothing, and is the same whichever the default stream is.
extern "C" [[gnu::visibility("default")]] cudaError_t cuda12MemAdvise(const void* pointer, size_t bytes,
                                                                      cudaMemoryAdvise advice, int device) {
    return cudaMemAdvise(pointer, bytes, advice, location_of(device));
}

extern "C" [[gnu::visibility("default")]] cudaError_t cuda12MemPrefetchAsync(const void* pointer, size_t bytes,
                                                                             int device, cudaStream_t stream) {
    return cudaMemPrefetchAsync(pointer, bytes, location_of(device), 0, stream);
}

__asm__(
    ".symver cuda12MemAdvise, cudaMemAdvise@libcudart.so.12\n"
    ".symver cuda12MemPrefetchAsync, cudaMemPrefetchAsync@libcudart.so.12\n"
    ".symver cuda12MemPrefetchAsync, cudaMemPrefetchAsync_ptsz@libcudart.so.12\n");
