// Runtime functions that CUDA 13 removed or changed, written with the ones that replace them. Valid as C and as C++,
// after either simt's cuda_runtime_api.h or the toolkit's.
#pragma once

// A build may already define these names as macros, with -D.
#ifndef cudaThreadSynchronize
static __inline__ cudaError_t cudaThreadSynchronize(void) { return cudaDeviceSynchronize(); }
#endif
#ifndef cudaThreadExit
static __inline__ cudaError_t cudaThreadExit(void) { return cudaDeviceReset(); }
#endif
static __inline__ cudaError_t cudaThreadGetLimit(size_t* value, enum cudaLimit limit) {
    return cudaDeviceGetLimit(value, limit);
}
static __inline__ cudaError_t cudaThreadSetLimit(enum cudaLimit limit, size_t value) {
    return cudaDeviceSetLimit(limit, value);
}
static __inline__ cudaError_t cudaThreadGetCacheConfig(enum cudaFuncCache* config) {
    return cudaDeviceGetCacheConfig(config);
}
static __inline__ cudaError_t cudaThreadSetCacheConfig(enum cudaFuncCache config) {
    return cudaDeviceSetCacheConfig(config);
}

#ifdef __cplusplus
extern "C++" {

inline cudaMemLocation __simt_location_of(int device) {
    const cudaMemLocation location = {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice,
                                      device == cudaCpuDeviceId ? 0 : device};
    return location;
}

inline cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int device, cudaStream_t stream = 0) {
    return cudaMemPrefetchAsync(pointer, bytes, __simt_location_of(device), 0U, stream);
}

inline cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice, int device) {
    return cudaMemAdvise(pointer, bytes, advice, __simt_location_of(device));
}
}
#endif
