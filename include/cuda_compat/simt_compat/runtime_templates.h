// The C++ overloads of the runtime API: typed pointers, variables and kernels in place of `void*`.
#pragma once

#include "../cuda_runtime_api.h"
#include "../driver_functions.h"

#ifdef __cplusplus

namespace __simt {

template <class T>
void** untyped(T** pointer) {
    return static_cast<void**>(static_cast<void*>(pointer));
}

// The casts also remove `volatile`, and bypass an overloaded `operator&`.
template <class T>
const void* symbol(const T& variable) {
    return const_cast<const char*>(&reinterpret_cast<const volatile char&>(variable));
}

template <class T>
const void* kernel(T* function) {
    return reinterpret_cast<const void*>(function);
}

template <class... Parameters>
cudaError_t launch(const cudaLaunchConfig_t* config, const void* function, Parameters... values) {
    void* arguments[] = {const_cast<void*>(symbol(values))..., nullptr};
    return cudaLaunchKernelExC(config, function, arguments);
}

}  // namespace __simt

// Allocation

template <class T>
cudaError_t cudaMalloc(T** pointer, size_t bytes) {
    return cudaMalloc(__simt::untyped(pointer), bytes);
}

template <class T>
cudaError_t cudaMallocAsync(T** pointer, size_t bytes, cudaStream_t stream) {
    return cudaMallocAsync(__simt::untyped(pointer), bytes, stream);
}

template <class T>
cudaError_t cudaMallocFromPoolAsync(T** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
    return cudaMallocFromPoolAsync(__simt::untyped(pointer), bytes, pool, stream);
}

template <class T>
cudaError_t cudaMallocAsync(T** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
    return cudaMallocFromPoolAsync(pointer, bytes, pool, stream);
}

template <class T>
cudaError_t cudaMallocPitch(T** pointer, size_t* pitch, size_t width, size_t height) {
    return cudaMallocPitch(__simt::untyped(pointer), pitch, width, height);
}

template <class T>
cudaError_t cudaMallocManaged(T** pointer, size_t bytes, unsigned int flags = cudaMemAttachGlobal) {
    return cudaMallocManaged(__simt::untyped(pointer), bytes, flags);
}

template <class T>
cudaError_t cudaHostAlloc(T** pointer, size_t bytes, unsigned int flags) {
    return cudaHostAlloc(__simt::untyped(pointer), bytes, flags);
}

template <class T>
cudaError_t cudaMallocHost(T** pointer, size_t bytes, unsigned int flags = 0) {
    return cudaHostAlloc(pointer, bytes, flags);
}

template <class T>
cudaError_t cudaHostGetDevicePointer(T** device_pointer, void* pointer, unsigned int flags) {
    return cudaHostGetDevicePointer(__simt::untyped(device_pointer), pointer, flags);
}

template <class T>
cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, T* pointer, size_t bytes = 0,
                                     unsigned int flags = cudaMemAttachSingle) {
    return cudaStreamAttachMemAsync(stream, const_cast<void*>(static_cast<const volatile void*>(pointer)), bytes,
                                    flags);
}

// Device variables

template <class T>
cudaError_t cudaGetSymbolAddress(void** pointer, const T& variable) {
    return cudaGetSymbolAddress(pointer, __simt::symbol(variable));
}

template <class T>
cudaError_t cudaGetSymbolSize(size_t* bytes, const T& variable) {
    return cudaGetSymbolSize(bytes, __simt::symbol(variable));
}

template <class T>
cudaError_t cudaMemcpyToSymbol(const T& variable, const void* from, size_t bytes, size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
    return cudaMemcpyToSymbol(__simt::symbol(variable), from, bytes, offset, kind);
}

template <class T>
cudaError_t cudaMemcpyToSymbolAsync(const T& variable, const void* from, size_t bytes, size_t offset = 0,
                                    cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = nullptr) {
    return cudaMemcpyToSymbolAsync(__simt::symbol(variable), from, bytes, offset, kind, stream);
}

template <class T>
cudaError_t cudaMemcpyFromSymbol(void* to, const T& variable, size_t bytes, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
    return cudaMemcpyFromSymbol(to, __simt::symbol(variable), bytes, offset, kind);
}

template <class T>
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const T& variable, size_t bytes, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = nullptr) {
    return cudaMemcpyFromSymbolAsync(to, __simt::symbol(variable), bytes, offset, kind, stream);
}

// Events

inline cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned int flags) {
    return cudaEventCreateWithFlags(event, flags);
}

// Kernels

template <class T>
cudaError_t cudaLaunchKernel(T* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes = 0,
                             cudaStream_t stream = nullptr) {
    return cudaLaunchKernel(__simt::kernel(kernel), grid, block, arguments, shared_bytes, stream);
}

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               Arguments&&... arguments) {
    return __simt::launch<Parameters...>(config, __simt::kernel(kernel), static_cast<Arguments&&>(arguments)...);
}

template <class T>
cudaError_t cudaLaunchCooperativeKernel(T* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes = 0,
                                        cudaStream_t stream = 0) {
    return cudaLaunchCooperativeKernel(__simt::kernel(kernel), grid, block, arguments, shared_bytes, stream);
}

template <class T>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, T* kernel) {
    return cudaFuncGetAttributes(attributes, __simt::kernel(kernel));
}

template <class T>
cudaError_t cudaFuncSetAttribute(T* kernel, cudaFuncAttribute attribute, int value) {
    return cudaFuncSetAttribute(__simt::kernel(kernel), attribute, value);
}

template <class T>
cudaError_t cudaFuncSetCacheConfig(T* kernel, cudaFuncCache config) {
    return cudaFuncSetCacheConfig(__simt::kernel(kernel), config);
}

template <class T>
cudaError_t cudaFuncSetSharedMemConfig(T* kernel, cudaSharedMemConfig config) {
    return cudaFuncSetSharedMemConfig(__simt::kernel(kernel), config);
}

// Occupancy

template <class T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, T* kernel, int threads, size_t shared_bytes) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, __simt::kernel(kernel), threads, shared_bytes);
}

template <class T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, T* kernel, int threads,
                                                                   size_t shared_bytes, unsigned int flags) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, __simt::kernel(kernel), threads, shared_bytes,
                                                                  flags);
}

template <class T>
cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, T* kernel, int blocks, int threads) {
    return cudaOccupancyAvailableDynamicSMemPerBlock(shared_bytes, __simt::kernel(kernel), blocks, threads);
}

/// The largest block among those that put the most threads on an SM, and the grid that fills the device with it.
template <class SharedBytesOf, class T>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int* grid, int* block, T* kernel,
                                                                    SharedBytesOf shared_bytes_of, int max_block = 0,
                                                                    unsigned int flags = 0) {
    if (!grid || !block || !kernel) return cudaErrorInvalidValue;
    cudaFuncAttributes attributes;
    int sm_count = 0;
    if (cudaError_t error = cudaFuncGetAttributes(&attributes, kernel)) return error;
    if (cudaError_t error = cudaDeviceGetAttribute(&sm_count, cudaDevAttrMultiProcessorCount, 0)) return error;
    if (max_block <= 0 || max_block > attributes.maxThreadsPerBlock) max_block = attributes.maxThreadsPerBlock;

    int best_threads = 0, best_blocks = 0;
    for (int threads = max_block; threads > 0; threads = (threads - 1) / 32 * 32) {
        int blocks = 0;
        const size_t bytes = static_cast<size_t>(shared_bytes_of(threads));
        const cudaError_t error =
            cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, kernel, threads, bytes, flags);
        if (error) return error;
        if (blocks * threads > best_blocks * best_threads) {
            best_threads = threads;
            best_blocks = blocks;
        }
    }
    *grid = best_blocks * sm_count;
    *block = best_threads;
    return cudaSuccess;
}

template <class SharedBytesOf, class T>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* grid, int* block, T* kernel,
                                                           SharedBytesOf shared_bytes_of, int max_block = 0) {
    return cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(grid, block, kernel, shared_bytes_of, max_block);
}

template <class T>
cudaError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(int* grid, int* block, T* kernel, size_t shared_bytes = 0,
                                                        int max_block = 0, unsigned int flags = 0) {
    return cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(
        grid, block, kernel, [shared_bytes](int) { return shared_bytes; }, max_block, flags);
}

template <class T>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* grid, int* block, T* kernel, size_t shared_bytes = 0,
                                               int max_block = 0) {
    return cudaOccupancyMaxPotentialBlockSizeWithFlags(grid, block, kernel, shared_bytes, max_block);
}

#endif
