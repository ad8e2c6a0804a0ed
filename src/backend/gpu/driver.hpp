// The CUDA driver, loaded at run time.
#pragma once

#include <cuda.h>

#include <atomic>

#include "backend/compare/captured_launch.hpp"

// cuda.h defines many of these names as macros for a versioned name (`_v2`), here and wherever they are used.
// clang-format off
#define SIMT_DRIVER_FUNCTIONS(X) \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString) \
    X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute) X(cuDeviceTotalMem) \
    X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxReset) X(cuCtxSetCurrent) X(cuCtxSynchronize) X(cuCtxSetLimit) \
    X(cuModuleLoadDataEx) X(cuModuleGetFunction) X(cuModuleGetGlobal) X(cuFuncGetAttribute) X(cuFuncSetAttribute) \
    X(cuMemAlloc) X(cuMemAllocManaged) X(cuMemFree) X(cuMemHostAlloc) X(cuMemFreeHost) X(cuMemHostRegister) \
    X(cuMemHostUnregister) X(cuMemGetInfo) X(cuMemcpyAsync) X(cuMemcpy2DAsync) X(cuMemsetD8Async) \
    X(cuMemsetD16Async) X(cuMemsetD32Async) X(cuMemsetD2D8Async) X(cuMemsetD2D16Async) X(cuMemsetD2D32Async) \
    X(cuMemAddressReserve) X(cuMemAddressFree) X(cuMemCreate) X(cuMemRelease) X(cuMemMap) X(cuMemUnmap) \
    X(cuMemSetAccess) \
    X(cuModuleUnload) X(cuLaunchKernelEx) \
    X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamQuery) X(cuStreamSynchronize) X(cuStreamWaitEvent) \
    X(cuStreamAddCallback) X(cuStreamWriteValue32) X(cuStreamWaitValue32) X(cuStreamWaitValue64) \
    X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventQuery) X(cuEventSynchronize)
// clang-format on

namespace simt::backend::cuda {

struct Driver {
    /// The first call loads and initialises the driver. Throws a Failure if there is no driver or no GPU.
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
    GpuInfo info_of(int ordinal) const;
};

/// "13.0" for 13000.
std::string version_text(int version);

/// The first GPU's primary context. Any thread may use it.
class Gpu {
public:
    Gpu();

    /// Makes the context current on this thread, and returns the driver.
    const Driver* operator->() const;

    /// True for success. False if a kernel has left a sticky error, or the process is exiting and the driver has gone.
    /// Any other result throws, as in Driver::require().
    bool check(CUresult result, std::string_view what);
    /// Whether `result` means that the context is gone. A sticky error is remembered. This makes no driver call, so a
    /// stream callback may use it.
    bool is_lost(CUresult result);
    DeviceError sticky_error() const { return sticky_error_; }
    /// Sets the sticky error for work that the host did in the GPU's place, unless there is one already.
    void leave_error(DeviceError error) {
        DeviceError none = DeviceError::None;
        sticky_error_.compare_exchange_strong(none, error);
    }

    /// A non-blocking stream for our own transfers, which waits for none of the program's streams.
    CUstream own_stream() const { return own_stream_; }

    /// Destroys the context with all that it holds, and starts a new one.
    void reset();
    /// Counts the resets. A handle that was made in an earlier generation is invalid.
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
