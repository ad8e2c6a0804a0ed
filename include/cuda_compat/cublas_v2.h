// cuBLAS. simt computes its routines on the host: see docs/libraries.md. Valid as C and as C++.
#pragma once

#include <cuComplex.h>
#include "simt_compat/blas_types.h"

#ifdef __cplusplus
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#else
struct __half;
struct __nv_bfloat16;
#endif

// Sample code looks for these names before it defines its helpers for cuBLAS.
#define CUBLAS_API_H_
#define CUBLAS_V2_H_

#define cublasCreate cublasCreate_v2
#define cublasDestroy cublasDestroy_v2
#define cublasGetVersion cublasGetVersion_v2
#define cublasSetWorkspace cublasSetWorkspace_v2
#define cublasSetStream cublasSetStream_v2
#define cublasGetStream cublasGetStream_v2
#define cublasSetPointerMode cublasSetPointerMode_v2
#define cublasGetPointerMode cublasGetPointerMode_v2

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

// The library
const char* cublasGetStatusName(cublasStatus_t status);
const char* cublasGetStatusString(cublasStatus_t status);
cublasStatus_t cublasGetVersion(cublasHandle_t handle, int* version);
cublasStatus_t cublasGetProperty(libraryPropertyType type, int* value);
size_t cublasGetCudartVersion(void);

// Handles
cublasStatus_t cublasCreate(cublasHandle_t* handle);
cublasStatus_t cublasDestroy(cublasHandle_t handle);
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* workspace, size_t bytes);
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t* stream);
cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode);
cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t* mode);
cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode);
cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t* mode);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode);
cublasStatus_t cublasSetSmCountTarget(cublasHandle_t handle, int count);
cublasStatus_t cublasGetSmCountTarget(cublasHandle_t handle, int* count);
cublasStatus_t cublasSetEmulationStrategy(cublasHandle_t handle, cublasEmulationStrategy_t strategy);
cublasStatus_t cublasGetEmulationStrategy(cublasHandle_t handle, cublasEmulationStrategy_t* strategy);

// Copies to the device (Set) and from it (Get)
#define __SIMT_COPIES(Verb, wide, I)                                                                                 \
    cublasStatus_t cublas##Verb##Vector##wide(I n, I elemSize, const void* x, I incx, void* y, I incy);              \
    cublasStatus_t cublas##Verb##VectorAsync##wide(I n, I elemSize, const void* x, I incx, void* y, I incy,          \
                                                   cudaStream_t stream);                                             \
    cublasStatus_t cublas##Verb##Matrix##wide(I rows, I cols, I elemSize, const void* A, I lda, void* B, I ldb);     \
    cublasStatus_t cublas##Verb##MatrixAsync##wide(I rows, I cols, I elemSize, const void* A, I lda, void* B, I ldb, \
                                                   cudaStream_t stream);
__SIMT_COPIES(Set, , int)
__SIMT_COPIES(Get, , int)
__SIMT_COPIES(Set, _64, int64_t)
__SIMT_COPIES(Get, _64, int64_t)
#undef __SIMT_COPIES

// Routines. Programs call a function such as cublasSgemm_v2 by its name without the version.
#define __SIMT_BLAS(name, parameters, ...) cublasStatus_t name parameters;
#define __SIMT_ALIAS(alias, name) extern __typeof__(name) alias __asm__(#name);
#include "simt_compat/blas_routines.def"

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

#ifdef __cplusplus
/// Before CUDA 11, a product's compute type was given as a data type.
static inline cublasStatus_t cublasMigrateComputeType(cublasHandle_t handle, cudaDataType type,
                                                      cublasComputeType_t* compute) {
    cublasMath_t math = CUBLAS_DEFAULT_MATH;
    if (const cublasStatus_t status = cublasGetMathMode(handle, &math)) return status;
    const bool exact = (math & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) == CUBLAS_PEDANTIC_MATH;
    if (type == CUDA_R_16F) {
        *compute = exact ? CUBLAS_COMPUTE_16F_PEDANTIC : CUBLAS_COMPUTE_16F;
    } else if (type == CUDA_R_32F || type == CUDA_C_32F) {
        *compute = exact ? CUBLAS_COMPUTE_32F_PEDANTIC : CUBLAS_COMPUTE_32F;
    } else if (type == CUDA_R_64F || type == CUDA_C_64F) {
        *compute = exact ? CUBLAS_COMPUTE_64F_PEDANTIC : CUBLAS_COMPUTE_64F;
    } else if (type == CUDA_R_32I) {
        *compute = exact ? CUBLAS_COMPUTE_32I_PEDANTIC : CUBLAS_COMPUTE_32I;
    } else {
        return CUBLAS_STATUS_NOT_SUPPORTED;
    }
    return CUBLAS_STATUS_SUCCESS;
}

#define __SIMT_WITH_DATA_TYPE(name, arguments, ...)                                                              \
    static inline cublasStatus_t name(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, \
                                      int m, int n, int k, const void* alpha, __VA_ARGS__, cudaDataType type,    \
                                      cublasGemmAlgo_t algo) {                                                   \
        cublasComputeType_t compute = CUBLAS_COMPUTE_32F;                                                        \
        if (const cublasStatus_t status = cublasMigrateComputeType(handle, type, &compute)) return status;       \
        return name(handle, transa, transb, m, n, k, alpha, __SIMT_LIST arguments, compute, algo);               \
    }
__SIMT_WITH_DATA_TYPE(cublasGemmEx, (A, Atype, lda, B, Btype, ldb, beta, C, Ctype, ldc), const void* A,
                      cudaDataType Atype, int lda, const void* B, cudaDataType Btype, int ldb, const void* beta,
                      void* C, cudaDataType Ctype, int ldc)
__SIMT_WITH_DATA_TYPE(cublasGemmBatchedEx, (A, Atype, lda, B, Btype, ldb, beta, C, Ctype, ldc, batches),
                      const void* const* A, cudaDataType Atype, int lda, const void* const* B, cudaDataType Btype,
                      int ldb, const void* beta, void* const* C, cudaDataType Ctype, int ldc, int batches)
__SIMT_WITH_DATA_TYPE(cublasGemmStridedBatchedEx,
                      (A, Atype, lda, strideA, B, Btype, ldb, strideB, beta, C, Ctype, ldc, strideC, batches),
                      const void* A, cudaDataType Atype, int lda, long long strideA, const void* B, cudaDataType Btype,
                      int ldb, long long strideB, const void* beta, void* C, cudaDataType Ctype, int ldc,
                      long long strideC, int batches)
#undef __SIMT_WITH_DATA_TYPE
#endif
