// The `_ptds` and `_ptsz` variants that programs built with `--default-stream per-thread` call. Each is the plain
// function, with stream 0 meaning the calling thread's own stream.
#include "api/common/parameters.hpp"
#include "api/cudart/compiler_hooks.hpp"
#include "api/cudart/cuda12.hpp"
#include "api/cudart/entry.hpp"

using namespace simt::cudart;

namespace {

template <class... Parameters>
cudaError_t per_thread_call(cudaError_t (*function)(Parameters...), Parameters... arguments) noexcept try {
    return with_own_stream(function, arguments...);
} catch (...) {
    return fail_call("a call in the thread's own stream");
}

}  // namespace

#define SIMT_PER_THREAD(function, suffix, count)                                                               \
    extern "C" [[gnu::visibility("default")]] cudaError_t function##suffix(SIMT_PARAMETERS(function, count)) { \
        return per_thread_call(function, SIMT_ARGUMENTS(count));                                               \
    }

SIMT_PER_THREAD(cudaGetDriverEntryPoint, _ptsz, 4)
SIMT_PER_THREAD(cudaGetDriverEntryPointByVersion, _ptsz, 5)
SIMT_PER_THREAD(cudaMemPrefetchAsync, _ptsz, 5)
SIMT_PER_THREAD(cudaMemPrefetchAsync_v2, _ptsz, 5)
SIMT_PER_THREAD(cudaStreamAttachMemAsync, _ptsz, 4)
SIMT_PER_THREAD(cudaMemcpy, _ptds, 4)
SIMT_PER_THREAD(cudaMemcpyAsync, _ptsz, 5)
SIMT_PER_THREAD(cudaMemcpy2D, _ptds, 7)
SIMT_PER_THREAD(cudaMemcpy2DAsync, _ptsz, 8)
SIMT_PER_THREAD(cudaMemcpy3D, _ptds, 1)
SIMT_PER_THREAD(cudaMemcpy3DAsync, _ptsz, 2)
SIMT_PER_THREAD(cudaMemset, _ptds, 3)
SIMT_PER_THREAD(cudaMemsetAsync, _ptsz, 4)
SIMT_PER_THREAD(cudaMemset2D, _ptds, 5)
SIMT_PER_THREAD(cudaMemset2DAsync, _ptsz, 6)
SIMT_PER_THREAD(cudaMemset3D, _ptds, 3)
SIMT_PER_THREAD(cudaMemset3DAsync, _ptsz, 4)
SIMT_PER_THREAD(cudaMemcpyToSymbol, _ptds, 5)
SIMT_PER_THREAD(cudaMemcpyToSymbolAsync, _ptsz, 6)
SIMT_PER_THREAD(cudaMemcpyFromSymbol, _ptds, 5)
SIMT_PER_THREAD(cudaMemcpyFromSymbolAsync, _ptsz, 6)
SIMT_PER_THREAD(cudaStreamGetFlags, _ptsz, 2)
SIMT_PER_THREAD(cudaStreamGetPriority, _ptsz, 2)
SIMT_PER_THREAD(cudaStreamIsCapturing, _ptsz, 2)
SIMT_PER_THREAD(cudaStreamQuery, _ptsz, 1)
SIMT_PER_THREAD(cudaStreamSynchronize, _ptsz, 1)
SIMT_PER_THREAD(cudaStreamWaitEvent, _ptsz, 3)
SIMT_PER_THREAD(cudaStreamAddCallback, _ptsz, 4)
SIMT_PER_THREAD(cudaLaunchHostFunc, _ptsz, 3)
SIMT_PER_THREAD(cudaEventRecord, _ptsz, 2)
SIMT_PER_THREAD(cudaEventRecordWithFlags, _ptsz, 3)
SIMT_PER_THREAD(cudaLaunchKernel, _ptsz, 6)
SIMT_PER_THREAD(cudaLaunchKernelExC, _ptsz, 3)
SIMT_PER_THREAD(__cudaLaunchKernel, _ptsz, 6)
SIMT_PER_THREAD(cudaLaunchCooperativeKernel, _ptsz, 6)
SIMT_PER_THREAD(cudaMallocAsync, _ptsz, 3)
SIMT_PER_THREAD(cudaMallocFromPoolAsync, _ptsz, 4)
SIMT_PER_THREAD(cudaFreeAsync, _ptsz, 2)
SIMT_PER_THREAD(cudaStreamBeginCapture, _ptsz, 2)
SIMT_PER_THREAD(cudaStreamEndCapture, _ptsz, 2)
SIMT_PER_THREAD(cudaStreamGetCaptureInfo, _ptsz, 7)
SIMT_PER_THREAD(cudaStreamGetCaptureInfo_v2, _ptsz, 6)
SIMT_PER_THREAD(cudaStreamGetCaptureInfo_v3, _ptsz, 7)
SIMT_PER_THREAD(cudaStreamBeginCaptureToGraph, _ptsz, 6)
SIMT_PER_THREAD(cudaStreamUpdateCaptureDependencies, _ptsz, 5)
SIMT_PER_THREAD(cudaStreamUpdateCaptureDependencies_v2, _ptsz, 5)
SIMT_PER_THREAD(cudaStreamGetId, _ptsz, 2)
SIMT_PER_THREAD(cudaStreamGetDevice, _ptsz, 2)
SIMT_PER_THREAD(cudaStreamGetAttribute, _ptsz, 3)
SIMT_PER_THREAD(cudaStreamSetAttribute, _ptsz, 3)
SIMT_PER_THREAD(cudaStreamCopyAttributes, _ptsz, 2)
SIMT_PER_THREAD(cudaGraphInstantiateWithParams, _ptsz, 3)
SIMT_PER_THREAD(cudaGraphUpload, _ptsz, 2)
SIMT_PER_THREAD(cudaGraphLaunch, _ptsz, 2)
SIMT_PER_THREAD(cudaMemcpyToArray, _ptds, 6)
SIMT_PER_THREAD(cudaMemcpyFromArray, _ptds, 6)
SIMT_PER_THREAD(cudaMemcpyToArrayAsync, _ptsz, 7)
SIMT_PER_THREAD(cudaMemcpyFromArrayAsync, _ptsz, 7)
SIMT_PER_THREAD(cudaMemcpy2DToArray, _ptds, 8)
SIMT_PER_THREAD(cudaMemcpy2DToArrayAsync, _ptsz, 9)
SIMT_PER_THREAD(cudaMemcpy2DFromArray, _ptds, 8)
SIMT_PER_THREAD(cudaMemcpy2DFromArrayAsync, _ptsz, 9)
SIMT_PER_THREAD(cudaMemcpy2DArrayToArray, _ptds, 9)
