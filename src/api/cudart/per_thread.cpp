// The `_ptds` and `_ptsz` variants that programs built with `--default-stream per-thread` call. Each is the plain
// function, with stream 0 meaning the calling thread's own stream.
#include <tuple>

#include "api/cudart/compiler_hooks.hpp"
#include "api/cudart/cuda12.hpp"
#include "api/cudart/entry.hpp"

using namespace simt::cudart;

namespace {

template <class... Parameters>
cudaError_t with_own_stream(cudaError_t (*function)(Parameters...), Parameters... arguments) noexcept try {
    ApiThreadState& thread = api_thread();
    thread.per_thread_default_stream = true;
    const cudaError_t error = function(arguments...);
    thread.per_thread_default_stream = false;
    return error;
} catch (...) {
    return fail_call("a call in the thread's own stream");
}

template <class... Parameters>
std::tuple<Parameters...> parameters_of(cudaError_t (*)(Parameters...));

}  // namespace

// A variant takes its parameter types from the plain function, and a wrong count of them does not compile.
#define SIMT_EACH_1(item, function) item(function, 0)
#define SIMT_EACH_2(item, function) SIMT_EACH_1(item, function), item(function, 1)
#define SIMT_EACH_3(item, function) SIMT_EACH_2(item, function), item(function, 2)
#define SIMT_EACH_4(item, function) SIMT_EACH_3(item, function), item(function, 3)
#define SIMT_EACH_5(item, function) SIMT_EACH_4(item, function), item(function, 4)
#define SIMT_EACH_6(item, function) SIMT_EACH_5(item, function), item(function, 5)
#define SIMT_EACH_7(item, function) SIMT_EACH_6(item, function), item(function, 6)
#define SIMT_EACH_8(item, function) SIMT_EACH_7(item, function), item(function, 7)
#define SIMT_EACH_9(item, function) SIMT_EACH_8(item, function), item(function, 8)
#define SIMT_PARAMETER(function, i) std::tuple_element_t<i, decltype(parameters_of(function))> argument##i
#define SIMT_ARGUMENT(function, i) argument##i
#define SIMT_PER_THREAD(function, suffix, count)                                                                   \
    extern "C"                                                                                                     \
        [[gnu::visibility("default")]] cudaError_t function##suffix(SIMT_EACH_##count(SIMT_PARAMETER, function)) { \
        return with_own_stream(function, SIMT_EACH_##count(SIMT_ARGUMENT, function));                              \
    }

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
SIMT_PER_THREAD(cudaGraphUpload, _ptsz, 2)
SIMT_PER_THREAD(cudaGraphLaunch, _ptsz, 2)
SIMT_PER_THREAD(cudaMemcpyToArray, _ptds, 6)
SIMT_PER_THREAD(cudaMemcpyFromArray, _ptds, 6)
SIMT_PER_THREAD(cudaMemcpy2DToArray, _ptds, 8)
SIMT_PER_THREAD(cudaMemcpy2DToArrayAsync, _ptsz, 9)
SIMT_PER_THREAD(cudaMemcpy2DFromArray, _ptds, 8)
SIMT_PER_THREAD(cudaMemcpy2DFromArrayAsync, _ptsz, 9)
SIMT_PER_THREAD(cudaMemcpy2DArrayToArray, _ptds, 9)
