#include "api/libraries/cublas/product_types.hpp"

#include "api/libraries/cublas/errors.hpp"

namespace simt::libraries::cublas {

cudaDataType accumulator_type(cublasComputeType_t compute) {
    switch (compute) {
        case CUBLAS_COMPUTE_16F:
        case CUBLAS_COMPUTE_16F_PEDANTIC: return CUDA_R_16F;
        case CUBLAS_COMPUTE_32F:
        case CUBLAS_COMPUTE_32F_PEDANTIC:
        case CUBLAS_COMPUTE_32F_FAST_16F:
        case CUBLAS_COMPUTE_32F_FAST_16BF:
        case CUBLAS_COMPUTE_32F_FAST_TF32:
        case CUBLAS_COMPUTE_32F_EMULATED_16BFX9: return CUDA_R_32F;
        case CUBLAS_COMPUTE_64F:
        case CUBLAS_COMPUTE_64F_PEDANTIC:
        case CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT: return CUDA_R_64F;
        case CUBLAS_COMPUTE_32I:
        case CUBLAS_COMPUTE_32I_PEDANTIC: return CUDA_R_32I;
    }
    refuse(fmt::format("{} is not a compute type", static_cast<int>(compute)), CUBLAS_STATUS_NOT_SUPPORTED);
}

cudaDataType scale_type(cublasComputeType_t compute, cudaDataType out) {
    const cudaDataType real = accumulator_type(compute);
    if (is_complex(out) && real == CUDA_R_32F) return CUDA_C_32F;
    return is_complex(out) && real == CUDA_R_64F ? CUDA_C_64F : real;
}

bool is_product(cudaDataType accumulator, cudaDataType in, cudaDataType out) {
    if (accumulator == CUDA_R_32I) return in == CUDA_R_8I && out == CUDA_R_32I;
    if (in == out && element_type(out).real == accumulator) return true;
    if (accumulator != CUDA_R_32F) return false;
    if (in == CUDA_R_16F || in == CUDA_R_16BF) return out == in || out == CUDA_R_32F;
    return element_type(in).real == CUDA_R_8I && out == element_type(in).work;
}

void refuse_product(cudaDataType accumulator, cudaDataType a, cudaDataType b, cudaDataType out) {
    refuse(fmt::format("cuBLAS has no product of {} and {} that is summed in {} and stored as {}", element_type(a).name,
                       element_type(b).name, element_type(accumulator).name, element_type(out).name),
           CUBLAS_STATUS_NOT_SUPPORTED);
}

// An H100 uses TF32 for all three fast types, but not for a product with a vector.
bool uses_tf32(cublasComputeType_t compute, cudaDataType in, s64 m, s64 n) {
    const bool is_fast = compute == CUBLAS_COMPUTE_32F_FAST_TF32 || compute == CUBLAS_COMPUTE_32F_FAST_16F ||
                         compute == CUBLAS_COMPUTE_32F_FAST_16BF;
    return is_fast && element_type(in).real == CUDA_R_32F && m > 1 && n > 1;
}

HostMatrix rounded_to_tf32(const HostMatrix& matrix) {
    HostMatrix rounded = HostMatrix::zeros(matrix.type->id, matrix.rows, matrix.columns);
    rounded.fill([&](s64 row, s64 column) { return rounded_to_tf32(matrix.get(row, column)); });
    return rounded;
}

}  // namespace simt::libraries::cublas
