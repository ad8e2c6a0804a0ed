// The functions of the CUDA runtime API that libsimt provides. Valid as C and as C++.
#pragma once

#include "driver_types.h"

#define CUDART_VERSION 13000

// Sample code looks for this name before it defines its device-selection helpers.
#define __CUDA_RUNTIME_API_H__

#ifdef __cplusplus
#define __SIMT_OR(value) = value
#else
#define __SIMT_OR(value)
#endif

// With --default-stream per-thread, a call goes to a variant of the function in which stream 0 is cudaStreamPerThread.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define __SIMT_PER_THREAD(symbol) __asm__(#symbol)
#else
#define __SIMT_PER_THREAD(symbol)
#endif

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

// Errors
cudaError_t cudaGetLastError(void);
cudaError_t cudaPeekAtLastError(void);
const char* cudaGetErrorName(cudaError_t error);
const char* cudaGetErrorString(cudaError_t error);

// Devices
cudaError_t cudaDriverGetVersion(int* version);
cudaError_t cudaRuntimeGetVersion(int* version);
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDevice(int* device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaInitDevice(int device, unsigned int device_flags, unsigned int flags);
cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* text);
cudaError_t cudaCtxResetPersistingL2Cache(void);
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
cudaError_t cudaDeviceGetPCIBusId(char* text, int bytes, int device);
cudaError_t cudaGetDeviceFlags(unsigned int* flags);
cudaError_t cudaSetDeviceFlags(unsigned int flags);
cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit);
cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value);
cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* config);
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config);
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config);
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config);
cudaError_t cudaDeviceCanAccessPeer(int* can_access, int device, int peer);
cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int device, int peer);
cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned int flags);
cudaError_t cudaDeviceDisablePeerAccess(int peer);
cudaError_t cudaDeviceSynchronize(void);
cudaError_t cudaDeviceReset(void);

// Allocation
cudaError_t cudaMalloc(void** pointer, size_t bytes);
cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height);
cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent);
cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned int flags __SIMT_OR(cudaMemAttachGlobal));
cudaError_t cudaMallocHost(void** pointer, size_t bytes);
cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned int flags);
cudaError_t cudaFree(void* pointer);
cudaError_t cudaFreeHost(void* pointer);
cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned int flags);
cudaError_t cudaHostUnregister(void* pointer);
cudaError_t cudaHostGetDevicePointer(void** device_pointer, void* pointer, unsigned int flags);
cudaError_t cudaHostGetFlags(unsigned int* flags, void* pointer);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer);
cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes);

// Hints about managed memory
cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice, cudaMemLocation location);
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation location, unsigned int flags,
                                 cudaStream_t stream __SIMT_OR(0)) __SIMT_PER_THREAD(cudaMemPrefetchAsync_ptsz);
cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes __SIMT_OR(0),
                                     unsigned int flags __SIMT_OR(cudaMemAttachSingle))
    __SIMT_PER_THREAD(cudaStreamAttachMemAsync_ptsz);

// Copies
cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind)
    __SIMT_PER_THREAD(cudaMemcpy_ptds);
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream __SIMT_OR(0)) __SIMT_PER_THREAD(cudaMemcpyAsync_ptsz);
cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                         cudaMemcpyKind kind) __SIMT_PER_THREAD(cudaMemcpy2D_ptds);
cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream __SIMT_OR(0))
    __SIMT_PER_THREAD(cudaMemcpy2DAsync_ptsz);
cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parameters) __SIMT_PER_THREAD(cudaMemcpy3D_ptds);
cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parameters, cudaStream_t stream __SIMT_OR(0))
    __SIMT_PER_THREAD(cudaMemcpy3DAsync_ptsz);
cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t bytes);
cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t bytes,
                                cudaStream_t stream __SIMT_OR(0));

// Fills
cudaError_t cudaMemset(void* to, int value, size_t bytes) __SIMT_PER_THREAD(cudaMemset_ptds);
cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream __SIMT_OR(0))
    __SIMT_PER_THREAD(cudaMemsetAsync_ptsz);
cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height)
    __SIMT_PER_THREAD(cudaMemset2D_ptds);
cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream __SIMT_OR(0)) __SIMT_PER_THREAD(cudaMemset2DAsync_ptsz);
cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) __SIMT_PER_THREAD(cudaMemset3D_ptds);
cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t stream __SIMT_OR(0))
    __SIMT_PER_THREAD(cudaMemset3DAsync_ptsz);

// Device variables
cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol);
cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol);
cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset __SIMT_OR(0),
                               cudaMemcpyKind kind __SIMT_OR(cudaMemcpyHostToDevice))
    __SIMT_PER_THREAD(cudaMemcpyToSymbol_ptds);
cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream __SIMT_OR(0))
    __SIMT_PER_THREAD(cudaMemcpyToSymbolAsync_ptsz);
cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset __SIMT_OR(0),
                                 cudaMemcpyKind kind __SIMT_OR(cudaMemcpyDeviceToHost))
    __SIMT_PER_THREAD(cudaMemcpyFromSymbol_ptds);
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream __SIMT_OR(0))
    __SIMT_PER_THREAD(cudaMemcpyFromSymbolAsync_ptsz);

// Streams
cudaError_t cudaStreamCreate(cudaStream_t* stream);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned int flags);
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned int flags, int priority);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest);
cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned int* flags) __SIMT_PER_THREAD(cudaStreamGetFlags_ptsz);
cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) __SIMT_PER_THREAD(cudaStreamGetPriority_ptsz);
cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) __SIMT_PER_THREAD(cudaStreamGetId_ptsz);
cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) __SIMT_PER_THREAD(cudaStreamGetDevice_ptsz);
cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaLaunchAttributeID id, cudaLaunchAttributeValue* value)
    __SIMT_PER_THREAD(cudaStreamGetAttribute_ptsz);
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaLaunchAttributeID id, const cudaLaunchAttributeValue* value)
    __SIMT_PER_THREAD(cudaStreamSetAttribute_ptsz);
cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from)
    __SIMT_PER_THREAD(cudaStreamCopyAttributes_ptsz);
cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status)
    __SIMT_PER_THREAD(cudaStreamIsCapturing_ptsz);
cudaError_t cudaStreamQuery(cudaStream_t stream) __SIMT_PER_THREAD(cudaStreamQuery_ptsz);
cudaError_t cudaStreamSynchronize(cudaStream_t stream) __SIMT_PER_THREAD(cudaStreamSynchronize_ptsz);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned int flags __SIMT_OR(0))
    __SIMT_PER_THREAD(cudaStreamWaitEvent_ptsz);
cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned int flags)
    __SIMT_PER_THREAD(cudaStreamAddCallback_ptsz);
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data)
    __SIMT_PER_THREAD(cudaLaunchHostFunc_ptsz);

// Events
cudaError_t cudaEventCreate(cudaEvent_t* event);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned int flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream __SIMT_OR(0))
    __SIMT_PER_THREAD(cudaEventRecord_ptsz);
cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream __SIMT_OR(0),
                                     unsigned int flags __SIMT_OR(0)) __SIMT_PER_THREAD(cudaEventRecordWithFlags_ptsz);
cudaError_t cudaEventQuery(cudaEvent_t event);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end);

// Kernels
cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                             cudaStream_t stream) __SIMT_PER_THREAD(cudaLaunchKernel_ptsz);
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel, void** arguments)
    __SIMT_PER_THREAD(cudaLaunchKernelExC_ptsz);
cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream)
    __SIMT_PER_THREAD(cudaLaunchCooperativeKernel_ptsz);
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel);
cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value);
cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache config);
cudaError_t cudaFuncSetSharedMemConfig(const void* kernel, cudaSharedMemConfig config);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int threads,
                                                          size_t shared_bytes);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel, int threads,
                                                                   size_t shared_bytes, unsigned int flags);
cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, const void* kernel, int blocks,
                                                      int threads);
cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* kernel, const cudaLaunchConfig_t* config);
cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* kernel, const cudaLaunchConfig_t* config);
cudaError_t cudaFuncGetName(const char** name, const void* kernel);
cudaError_t cudaFuncGetParamInfo(const void* kernel, size_t index, size_t* offset, size_t* bytes);

#include "simt_compat/graph_api.h"
#include "simt_compat/library_api.h"
#include "simt_compat/texture_api.h"

// The functions that the compiler calls for `<<<grid, block, shared_bytes, stream>>>`.
unsigned int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes __SIMT_OR(0),
                                         cudaStream_t stream __SIMT_OR(0))
    __SIMT_PER_THREAD(__cudaPushCallConfiguration_ptsz);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

#undef __SIMT_OR
#undef __SIMT_PER_THREAD

#ifndef SIMT_BUILDING_RUNTIME
#include "simt_compat/removed_functions.h"
#endif
