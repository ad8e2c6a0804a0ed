// The types of cuBLAS's elements, and conversions between them.
#pragma once

#include <library_types.h>

#include <complex>
#include <cstddef>

#include "support/types.hpp"

namespace simt::libraries::cublas {

/// Holds a value of any element type exactly.
using Number = std::complex<double>;

struct ElementType {
    cudaDataType id;
    const char* name;
    s64 bytes;
    cudaDataType real;  ///< The type of each part of a complex number, and otherwise the type itself.
    cudaDataType work;  ///< The smallest of BLAS's four types that holds its values.
    Number (*load)(const std::byte* from);
    /// Rounds to nearest even. The 8-bit types saturate and int32 wraps, as on a GPU.
    void (*store)(std::byte* to, Number value);
};

/// Refuses a type that cuBLAS does not compute with.
const ElementType& element_type(cudaDataType id);

inline bool is_complex(cudaDataType type) { return element_type(type).real != type; }
inline bool is_fp8(cudaDataType type) { return type == CUDA_R_8F_E4M3 || type == CUDA_R_8F_E5M2; }

Number rounded_to_tf32(Number value);

}  // namespace simt::libraries::cublas
