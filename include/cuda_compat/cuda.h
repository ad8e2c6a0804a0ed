// The header of the driver API, which simt does not implement. A program that includes it but uses only the
// runtime API builds. One that calls the driver gets a compile error that says why.
#pragma once

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION 13000

typedef enum cudaError_enum { CUDA_SUCCESS = 0 } CUresult;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st* CUcontext;
typedef struct CUmod_st* CUmodule;
typedef struct CUfunc_st* CUfunction;
typedef struct CUstream_st* CUstream;
typedef struct CUevent_st* CUevent;

#define __SIMT_NO_DRIVER \
    "simt has CUDA's runtime API (cudaMalloc, <<<...>>>) but not its driver API (cuInit, cuMemAlloc)"

// Error-checking helpers mention these two in programs that never call the driver, so only a call that is compiled
// into the program is refused.
__attribute__((error(__SIMT_NO_DRIVER))) CUresult cuGetErrorName(CUresult error, const char** name);
__attribute__((error(__SIMT_NO_DRIVER))) CUresult cuGetErrorString(CUresult error, const char** text);

// Every use of the driver API starts with one of these.
#ifdef __cplusplus
#define __SIMT_DRIVER_FUNCTION(name) __attribute__((unavailable(__SIMT_NO_DRIVER))) CUresult name(...);
#else
#define __SIMT_DRIVER_FUNCTION(name) __attribute__((unavailable(__SIMT_NO_DRIVER))) CUresult name();
#endif
__SIMT_DRIVER_FUNCTION(cuInit)
__SIMT_DRIVER_FUNCTION(cuDriverGetVersion)
__SIMT_DRIVER_FUNCTION(cuDeviceGet)
__SIMT_DRIVER_FUNCTION(cuDeviceGetAttribute)
__SIMT_DRIVER_FUNCTION(cuDeviceGetCount)
__SIMT_DRIVER_FUNCTION(cuCtxCreate)
__SIMT_DRIVER_FUNCTION(cuCtxGetCurrent)
__SIMT_DRIVER_FUNCTION(cuCtxSynchronize)
__SIMT_DRIVER_FUNCTION(cuModuleLoad)
__SIMT_DRIVER_FUNCTION(cuModuleLoadData)
__SIMT_DRIVER_FUNCTION(cuMemAlloc)
__SIMT_DRIVER_FUNCTION(cuMemCreate)
__SIMT_DRIVER_FUNCTION(cuMemGetInfo)
__SIMT_DRIVER_FUNCTION(cuLaunchKernel)

#undef __SIMT_DRIVER_FUNCTION
#undef __SIMT_NO_DRIVER
