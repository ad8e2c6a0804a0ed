// Which types a product may have, and how precisely it is computed. cuBLAS and cuBLASLt share these rules.
#pragma once

#include "api/libraries/cublas/host_matrix.hpp"

namespace simt::libraries::cublas {

/// The real type in which a product's sums are kept. Refuses an unknown compute type.
cudaDataType accumulator_type(cublasComputeType_t compute);
/// The type of alpha and beta that goes with `compute` and an output of type `out`.
cudaDataType scale_type(cublasComputeType_t compute, cudaDataType out);

/// Whether cublasGemmEx has such a product. cuBLASLt has a few more.
bool is_product(cudaDataType accumulator, cudaDataType in, cudaDataType out);
[[noreturn]] void refuse_product(cudaDataType accumulator, cudaDataType a, cudaDataType b, cudaDataType out);

/// Whether a GPU that has TF32 would round the inputs of an `m` by `n` product to it.
bool uses_tf32(cublasComputeType_t compute, cudaDataType in, s64 m, s64 n);
HostMatrix rounded_to_tf32(const HostMatrix& matrix);

}  // namespace simt::libraries::cublas
