// The CUDA driver, loaded at run time.
#pragma once

#include <cuda.h>

#include <atomic>

#include "backend/compare/captured_launch.hpp"

// cuda.h renames many of these to their present versions, here and wherever they are used.
// clang-format off
#define SIMT_DRIVER_FUNCTIONS(X) \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString) \
    X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute) X(cuDeviceTotalMem) \
    X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxReset) X(cuCtxSetCurrent) X(cuCtxSynchronize) X(cuCtxSetLimit) \
    X(cuModuleLoadDataEx) X(cuModuleGetFunction) X(cuModuleGetGlobal) X(cuFuncGetAttribute) X(cuFuncSetAttribute) \
    X(cuMemAlloc) X(cuMemAllocManaged) X(cuMemFree) X(cuMemHostAlloc) X(cuMemFreeHost) X(cuMemHostRegister) \
    X(cuMemHostUnregister) X(cuMemGetInfo) X(cuMemcpyAsync) X(cuMemcpy2DAsync) X(cuMemsetD8Async) \
    X(cuMemsetD2D8Async) X(cuLaunchKernelEx) \
    X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamQuery) X(cuStreamSynchronize) X(cuStreamWaitEvent) \
    X(cuStreamAddCallback) X(cuStreamWriteValue32) \
    X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventQuery) X(cuEventSynchronize)
// clang-format on

namespace simt::backend::cuda {

struct Driver {
    /// Loads and starts it the first time. Throws a Failure if there is none, or it finds no GPU.
    static const Driver& get();

#define SIMT_DECLARE(name) decltype(&::name) name = nullptr;
    SIMT_DRIVER_FUNCTIONS(SIMT_DECLARE)
#undef SIMT_DECLARE
    /// cuEventElapsedTime in its first version, which every driver has.
    CUresult (*elapsed_time)(float* milliseconds, CUevent start, CUevent end) = nullptr;
    int version = 0;  ///< 13000 for CUDA 13.0.

    /// "out of memory (CUDA_ERROR_OUT_OF_MEMORY)"
    std::string explain(CUresult result) const;
    /// Throws a Failure that says "the CUDA driver cannot `what`", unless `result` is success.
    void require(CUresult result, std::string_view what) const;
    GpuFacts facts_of(int ordinal) const;
};

/// "13.0" for 13000.
std::string version_text(int version);

/// The first GPU's primary context. Any thread may use it.
class Gpu {
public:
    Gpu();

    /// The driver, with the context made this thread's.
    const Driver* operator->() const;

    /// True for success. False if a kernel has left a sticky error, or the process is exiting and the driver has gone.
    /// Throws for anything else, as Driver::require().
    bool check(CUresult result, std::string_view what);
    /// Notes `result` if it is a sticky error. Calls nothing of the driver's, so a stream's callback may use it.
    bool is_lost(CUresult result);
    DeviceError sticky_error() const { return sticky_error_; }

    /// Waits for none of the program's streams.
    CUstream own_stream() const { return own_stream_; }

    /// Destroys all that the context holds.
    void reset();
    /// Handles from another generation are gone.
    u64 generation() const { return generation_; }

private:
    void start();

    const Driver& driver_ = Driver::get();
    CUdevice device_ = 0;
    CUcontext context_ = nullptr;
    CUstream own_stream_ = nullptr;
    std::atomic<u64> generation_ = 0;
    std::atomic<DeviceError> sticky_error_ = DeviceError::None;
};

}  // namespace simt::backend::cuda
