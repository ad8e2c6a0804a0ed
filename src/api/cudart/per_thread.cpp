// The twins that programs built with `--default-stream per-thread` call: the same functions, with stream 0 meaning
// the calling thread's own stream.
#include <tuple>

#include "api/cudart/compiler_hooks.hpp"
#include "api/cudart/removed.hpp"
#include "runtime/entry.hpp"
#include "runtime/thread_state.hpp"

using namespace simt::runtime;

namespace {

template <class... Parameters>
cudaError_t with_own_stream(cudaError_t (*function)(Parameters...), Parameters... arguments) noexcept try {
    ThreadState& thread = this_thread();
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

// A twin takes its parameters' types from the original, and a wrong count does not compile.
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
#define SIMT_TWIN(function, suffix, count)                                                                         \
    extern "C"                                                                                                     \
        [[gnu::visibility("default")]] cudaError_t function##suffix(SIMT_EACH_##count(SIMT_PARAMETER, function)) { \
        return with_own_stream(function, SIMT_EACH_##count(SIMT_ARGUMENT, function));                              \
    }

SIMT_TWIN(cudaMemPrefetchAsync, _ptsz, 5)
SIMT_TWIN(cudaMemPrefetchAsync_v2, _ptsz, 5)
SIMT_TWIN(cudaStreamAttachMemAsync, _ptsz, 4)
SIMT_TWIN(cudaMemcpy, _ptds, 4)
SIMT_TWIN(cudaMemcpyAsync, _ptsz, 5)
SIMT_TWIN(cudaMemcpy2D, _ptds, 7)
SIMT_TWIN(cudaMemcpy2DAsync, _ptsz, 8)
SIMT_TWIN(cudaMemcpy3D, _ptds, 1)
SIMT_TWIN(cudaMemcpy3DAsync, _ptsz, 2)
SIMT_TWIN(cudaMemset, _ptds, 3)
SIMT_TWIN(cudaMemsetAsync, _ptsz, 4)
SIMT_TWIN(cudaMemset2D, _ptds, 5)
SIMT_TWIN(cudaMemset2DAsync, _ptsz, 6)
SIMT_TWIN(cudaMemset3D, _ptds, 3)
SIMT_TWIN(cudaMemset3DAsync, _ptsz, 4)
SIMT_TWIN(cudaMemcpyToSymbol, _ptds, 5)
SIMT_TWIN(cudaMemcpyToSymbolAsync, _ptsz, 6)
SIMT_TWIN(cudaMemcpyFromSymbol, _ptds, 5)
SIMT_TWIN(cudaMemcpyFromSymbolAsync, _ptsz, 6)
SIMT_TWIN(cudaStreamGetFlags, _ptsz, 2)
SIMT_TWIN(cudaStreamGetPriority, _ptsz, 2)
SIMT_TWIN(cudaStreamIsCapturing, _ptsz, 2)
SIMT_TWIN(cudaStreamQuery, _ptsz, 1)
SIMT_TWIN(cudaStreamSynchronize, _ptsz, 1)
SIMT_TWIN(cudaStreamWaitEvent, _ptsz, 3)
SIMT_TWIN(cudaStreamAddCallback, _ptsz, 4)
SIMT_TWIN(cudaLaunchHostFunc, _ptsz, 3)
SIMT_TWIN(cudaEventRecord, _ptsz, 2)
SIMT_TWIN(cudaEventRecordWithFlags, _ptsz, 3)
SIMT_TWIN(cudaLaunchKernel, _ptsz, 6)
SIMT_TWIN(cudaLaunchKernelExC, _ptsz, 3)
SIMT_TWIN(__cudaLaunchKernel, _ptsz, 6)
SIMT_TWIN(cudaLaunchCooperativeKernel, _ptsz, 6)
SIMT_TWIN(cudaMallocAsync, _ptsz, 3)
SIMT_TWIN(cudaMallocFromPoolAsync, _ptsz, 4)
SIMT_TWIN(cudaFreeAsync, _ptsz, 2)
SIMT_TWIN(cudaStreamBeginCapture, _ptsz, 2)
SIMT_TWIN(cudaStreamEndCapture, _ptsz, 2)
SIMT_TWIN(cudaStreamGetCaptureInfo, _ptsz, 7)
SIMT_TWIN(cudaStreamGetCaptureInfo_v2, _ptsz, 6)
SIMT_TWIN(cudaStreamGetCaptureInfo_v3, _ptsz, 7)
SIMT_TWIN(cudaGraphUpload, _ptsz, 2)
SIMT_TWIN(cudaGraphLaunch, _ptsz, 2)
SIMT_TWIN(cudaMemcpyToArray, _ptds, 6)
SIMT_TWIN(cudaMemcpyFromArray, _ptds, 6)
SIMT_TWIN(cudaMemcpy2DToArray, _ptds, 8)
SIMT_TWIN(cudaMemcpy2DToArrayAsync, _ptsz, 9)
SIMT_TWIN(cudaMemcpy2DFromArray, _ptds, 8)
SIMT_TWIN(cudaMemcpy2DFromArrayAsync, _ptsz, 9)
SIMT_TWIN(cudaMemcpy2DArrayToArray, _ptds, 9)
