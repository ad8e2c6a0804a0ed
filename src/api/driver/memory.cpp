// Allocating, registering and freeing memory, pools, and the hints for managed memory.
#include "api/driver/forward.hpp"

using namespace simt;
using namespace simt::driver;

namespace {

void require_some_bytes(u64 bytes) {
    if (bytes == 0) throw Misuse(ErrorCode::InvalidValue, "the driver API does not allocate 0 bytes");
}

}  // namespace

CUresult cuMemAlloc_v2(CUdeviceptr* pointer, size_t bytes) {
    return context_call([&](Context&) {
        require_some_bytes(bytes);
        call_runtime(cudaMalloc, pointer, bytes);
    });
}

CUresult cuMemAllocPitch_v2(CUdeviceptr* pointer, size_t* pitch, size_t width, size_t height, unsigned element_bytes) {
    return context_call([&](Context&) {
        require_some_bytes(std::min(width, height));
        if (element_bytes != 4 && element_bytes != 8 && element_bytes != 16)
            throw Misuse(ErrorCode::InvalidValue, "the size of an element must be 4, 8 or 16 bytes");
        call_runtime(cudaMallocPitch, pointer, pitch, width, height);
    });
}

CUresult cuMemAllocManaged(CUdeviceptr* pointer, size_t bytes, unsigned flags) {
    return context_call([&](Context&) {
        require_some_bytes(bytes);
        call_runtime(cudaMallocManaged, pointer, bytes, flags);
    });
}

SIMT_FORWARD(context_call, cuMemGetInfo_v2, cudaMemGetInfo, 2)
SIMT_FORWARD(driver_call, cuMemFree_v2, cudaFree, 1)

SIMT_FORWARD(context_call, cuMemAllocHost_v2, cudaMallocHost, 2)
SIMT_FORWARD(context_call, cuMemHostAlloc, cudaHostAlloc, 3)
SIMT_FORWARD(driver_call, cuMemFreeHost, cudaFreeHost, 1)
SIMT_FORWARD(context_call, cuMemHostRegister_v2, cudaHostRegister, 3)
SIMT_FORWARD(context_call, cuMemHostUnregister, cudaHostUnregister, 1)
SIMT_FORWARD(context_call, cuMemHostGetDevicePointer_v2, cudaHostGetDevicePointer, 3)
SIMT_FORWARD(context_call, cuMemHostGetFlags, cudaHostGetFlags, 2)

SIMT_FORWARD(driver_call, cuMemAdvise_v2, cudaMemAdvise, 4)
SIMT_FORWARD(driver_call, cuMemPrefetchAsync_v2, cudaMemPrefetchAsync, 5)
SIMT_FORWARD(driver_call, cuStreamAttachMemAsync, cudaStreamAttachMemAsync, 4)

SIMT_FORWARD(driver_call, cuMemAllocAsync, cudaMallocAsync, 3)
SIMT_FORWARD(driver_call, cuMemAllocFromPoolAsync, cudaMallocFromPoolAsync, 4)
SIMT_FORWARD(driver_call, cuMemFreeAsync, cudaFreeAsync, 2)
SIMT_FORWARD(driver_call, cuDeviceGetDefaultMemPool, cudaDeviceGetDefaultMemPool, 2)
SIMT_FORWARD(driver_call, cuDeviceGetMemPool, cudaDeviceGetMemPool, 2)
SIMT_FORWARD(driver_call, cuDeviceSetMemPool, cudaDeviceSetMemPool, 2)
SIMT_FORWARD(driver_call, cuMemPoolCreate, cudaMemPoolCreate, 2)
SIMT_FORWARD(driver_call, cuMemPoolDestroy, cudaMemPoolDestroy, 1)
SIMT_FORWARD(driver_call, cuMemPoolGetAttribute, cudaMemPoolGetAttribute, 3)
SIMT_FORWARD(driver_call, cuMemPoolSetAttribute, cudaMemPoolSetAttribute, 3)
SIMT_FORWARD(driver_call, cuMemPoolTrimTo, cudaMemPoolTrimTo, 2)
SIMT_FORWARD(driver_call, cuMemPoolGetAccess, cudaMemPoolGetAccess, 3)
SIMT_FORWARD(driver_call, cuMemPoolSetAccess, cudaMemPoolSetAccess, 3)
SIMT_FORWARD(driver_call, cuMemGetDefaultMemPool, cudaMemGetDefaultMemPool, 3)
SIMT_FORWARD(driver_call, cuMemGetMemPool, cudaMemGetMemPool, 3)
SIMT_FORWARD(driver_call, cuMemSetMemPool, cudaMemSetMemPool, 3)
