// An operand as a program passes it to cuBLAS.
#pragma once

#include <simt_compat/blas_lt_types.h>
#include <vector_types.h>

#include <type_traits>

#include "support/types.hpp"

struct __half;
struct __nv_bfloat16;

namespace simt::libraries::cublas {

constexpr cudaDataType type_of(const float*) { return CUDA_R_32F; }
constexpr cudaDataType type_of(const double*) { return CUDA_R_64F; }
constexpr cudaDataType type_of(const float2*) { return CUDA_C_32F; }
constexpr cudaDataType type_of(const double2*) { return CUDA_C_64F; }
constexpr cudaDataType type_of(const __half*) { return CUDA_R_16F; }
constexpr cudaDataType type_of(const __nv_bfloat16*) { return CUDA_R_16BF; }
constexpr cudaDataType type_of(const s32*) { return CUDA_R_32I; }
constexpr cudaDataType type_of(const s64*) { return CUDA_R_64I; }
template <class T>
constexpr cudaDataType type_of(T* const*) {
    return type_of(static_cast<T*>(nullptr));
}

struct Array {
    template <class T>
    Array(T* pointer, cudaDataType element_type, s64 leading = 1, s64 batch_stride = 0)
        : address(pointer),
          type(element_type),
          ld(leading),
          stride(batch_stride),
          is_pointer_array(std::is_pointer_v<T>) {}
    template <class T>
    requires(!std::is_void_v<std::remove_pointer_t<T>>) Array(T* pointer, s64 leading = 1, s64 batch_stride = 0)
        : Array(pointer, type_of(pointer), leading, batch_stride) {}

    const void* address;
    cudaDataType type;
    s64 ld;                 ///< A matrix's leading dimension, or a vector's increment.
    s64 stride;             ///< The number of elements from one member of a batch to the next.
    bool is_pointer_array;  ///< If so, `address` has a pointer to each member of the batch.
    cublasLtOrder_t order = CUBLASLT_ORDER_COL;
};

}  // namespace simt::libraries::cublas
