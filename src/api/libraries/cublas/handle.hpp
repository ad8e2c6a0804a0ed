#pragma once

#include <simt_compat/blas_types.h>

#include <memory>

namespace simt::libraries::cublas {

/// The settings of a handle, of either cuBLAS or cuBLASLt. Only the first four affect a computation.
struct Handle {
    cudaStream_t stream = nullptr;
    cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
    cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
    bool has_tf32 = false;  ///< Whether its device has TF32, and the environment allows it.
    cublasAtomicsMode_t atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
    cublasEmulationStrategy_t emulation_strategy = CUBLAS_EMULATION_STRATEGY_DEFAULT;
    int sm_count_target = 0;
};

/// Throws if it is not a live handle.
std::shared_ptr<Handle> find_handle(const void* handle);

}  // namespace simt::libraries::cublas
