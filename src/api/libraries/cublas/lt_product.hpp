// A product as cuBLASLt's descriptors state it, and the rules that it must keep.
#pragma once

#include "api/libraries/cublas/lt_descriptors.hpp"

namespace simt::libraries::cublas {

/// The steps that follow a product. Each is a bit of cublasLtEpilogue_t.
enum Step : unsigned {
    Relu = 2,
    Bias = 4,
    ReluGradient = 8,
    BiasGradient = 16,
    Gelu = 32,
    GeluGradient = 64,
    Aux = 128,  ///< An activation writes what its gradient will need, and a gradient reads it.
    SumOfA = 256,
    SumOfB = 512,
};

struct LtProduct {
    /// Throws the status with which cuBLASLt refuses these descriptors. C's may be null, and is then the same as D's.
    LtProduct(cublasLtMatmulDesc_t operation, cublasLtMatrixLayout_t a_layout, cublasLtMatrixLayout_t b_layout,
              cublasLtMatrixLayout_t c_layout, cublasLtMatrixLayout_t d_layout);

    bool has(unsigned steps) const { return (matmul.epilogue & steps) != 0; }
    bool has_bias() const { return has(Bias | BiasGradient | SumOfA | SumOfB); }
    /// ReLU's auxiliary matrix has one bit for each element.
    bool has_mask() const { return has(Aux) && has(Relu | ReluGradient); }
    bool has_alpha_vector() const { return matmul.pointer_mode == CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST; }
    cudaDataType bias_type() const;
    cudaDataType aux_type() const;

    struct Matrices {
        ArgumentId a, b, c, d;
    };
    /// Adds the four matrices, which checks their shapes. Unlike cuBLAS, cuBLASLt reads A and B even if alpha is zero.
    Matrices add_matrices(Routine& r, const void* a_data, const void* b_data, const void* c_data, const void* d_data,
                          std::optional<ArgumentId> beta) const;

    Matmul matmul;
    Layout a, b, c, d;
    s64 m, n, k;

private:
    void check_epilogue() const;
    void check_scales() const;
    void check_layouts() const;
};

/// Throws unless cuBLASLt has a product of these types.
void check_product_types(cublasComputeType_t compute, cudaDataType scale, cudaDataType a, cudaDataType b,
                         cudaDataType c, cudaDataType d);

}  // namespace simt::libraries::cublas
