// How the functions of cuBLAS refuse their arguments.
#pragma once

#include <fmt/core.h>
#include <simt_compat/blas_types.h>

#include "api/libraries/stand_in.hpp"

namespace simt::libraries::cublas {

cublasStatus_t status_of(Problem problem);

[[noreturn]] inline void refuse(std::string reason, cublasStatus_t status = CUBLAS_STATUS_INVALID_VALUE) {
    throw Error{Problem::InvalidValue, std::move(reason), status};
}

/// For what NVIDIA's library cannot do either. What only simt lacks is unsupported().
inline void require_supported(bool condition, const char* reason) {
    require(condition, reason, CUBLAS_STATUS_NOT_SUPPORTED);
}

/// Runs the body of a function.
template <class Body>
cublasStatus_t run(const char* function, Body&& body) noexcept {
    return guarded(function, status_of, std::forward<Body>(body));
}

/// Stores a function's result for its caller.
template <class T>
void give(T* result, std::type_identity_t<T> value) {
    require(result != nullptr, "the pointer for the result is null");
    *result = value;
}

}  // namespace simt::libraries::cublas
