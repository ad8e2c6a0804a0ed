// cuBLASLt. simt computes its products on the host: see docs/libraries.md. Valid as C and as C++.
#pragma once

#include "cublas_v2.h"
#include "simt_compat/blas_lt_types.h"

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

// The library
const char* cublasLtGetStatusName(cublasStatus_t status);
const char* cublasLtGetStatusString(cublasStatus_t status);
size_t cublasLtGetVersion(void);
size_t cublasLtGetCudartVersion(void);
cublasStatus_t cublasLtGetProperty(libraryPropertyType type, int* value);
cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle);
cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle);

// Descriptors. Create allocates one, and Init fills in one that the program has allocated.
#define __SIMT_DESCRIPTOR(Name, Attribute, parameters, arguments)                                                 \
    cublasStatus_t Name##Create(Name##_t* descriptor __SIMT_LIST parameters);                                     \
    cublasStatus_t Name##Init_internal(Name##_t descriptor, size_t size __SIMT_LIST parameters);                  \
    cublasStatus_t Name##Destroy(Name##_t descriptor);                                                            \
    cublasStatus_t Name##SetAttribute(Name##_t descriptor, Attribute attribute, const void* value, size_t bytes); \
    cublasStatus_t Name##GetAttribute(Name##_t descriptor, Attribute attribute, void* value, size_t bytes,        \
                                      size_t* written);                                                           \
    static inline cublasStatus_t Name##Init(Name##_t descriptor __SIMT_LIST parameters) {                         \
        return Name##Init_internal(descriptor, sizeof *descriptor __SIMT_LIST arguments);                         \
    }
#include "simt_compat/blas_lt_descriptors.def"

// Algorithms
cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                                              cublasLtMatrixLayout_t Adesc, cublasLtMatrixLayout_t Bdesc,
                                              cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
                                              cublasLtMatmulPreference_t preference, int requested,
                                              cublasLtMatmulHeuristicResult_t* results, int* count);
cublasStatus_t cublasLtMatmulAlgoCheck(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                                       cublasLtMatrixLayout_t Adesc, cublasLtMatrixLayout_t Bdesc,
                                       cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
                                       const cublasLtMatmulAlgo_t* algo, cublasLtMatmulHeuristicResult_t* result);
cublasStatus_t cublasLtMatmulAlgoGetIds(cublasLtHandle_t handle, cublasComputeType_t compute, cudaDataType scale,
                                        cudaDataType Atype, cudaDataType Btype, cudaDataType Ctype, cudaDataType Dtype,
                                        int requested, int* ids, int* count);
cublasStatus_t cublasLtMatmulAlgoInit(cublasLtHandle_t handle, cublasComputeType_t compute, cudaDataType scale,
                                      cudaDataType Atype, cudaDataType Btype, cudaDataType Ctype, cudaDataType Dtype,
                                      int id, cublasLtMatmulAlgo_t* algo);
cublasStatus_t cublasLtMatmulAlgoCapGetAttribute(const cublasLtMatmulAlgo_t* algo,
                                                 cublasLtMatmulAlgoCapAttributes_t attribute, void* value, size_t bytes,
                                                 size_t* written);
cublasStatus_t cublasLtMatmulAlgoConfigSetAttribute(cublasLtMatmulAlgo_t* algo,
                                                    cublasLtMatmulAlgoConfigAttributes_t attribute, const void* value,
                                                    size_t bytes);
cublasStatus_t cublasLtMatmulAlgoConfigGetAttribute(const cublasLtMatmulAlgo_t* algo,
                                                    cublasLtMatmulAlgoConfigAttributes_t attribute, void* value,
                                                    size_t bytes, size_t* written);

// Computation
cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, const void* alpha, const void* A,
                              cublasLtMatrixLayout_t Adesc, const void* B, cublasLtMatrixLayout_t Bdesc,
                              const void* beta, const void* C, cublasLtMatrixLayout_t Cdesc, void* D,
                              cublasLtMatrixLayout_t Ddesc, const cublasLtMatmulAlgo_t* algo, void* workspace,
                              size_t workspaceBytes, cudaStream_t stream);
cublasStatus_t cublasLtMatrixTransform(cublasLtHandle_t handle, cublasLtMatrixTransformDesc_t operation,
                                       const void* alpha, const void* A, cublasLtMatrixLayout_t Adesc, const void* beta,
                                       const void* B, cublasLtMatrixLayout_t Bdesc, void* C,
                                       cublasLtMatrixLayout_t Cdesc, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop
