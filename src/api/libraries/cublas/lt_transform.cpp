// cublasLtMatrixTransform: C = alpha op(A) + beta op(B), each in its own type and order.
#include <cublasLt.h>

#include "api/libraries/cublas/lt_descriptors.hpp"

namespace simt::libraries::cublas {
namespace {

bool is_integer(cudaDataType type) { return type == CUDA_R_8I || type == CUDA_R_32I; }

/// An input whose factor is zero needs no layout.
ArgumentId add_input(Routine& r, const char* name, const void* address, cublasLtMatrixLayout_t given,
                     cublasOperation_t trans, const Layout& c, ArgumentId factor) {
    check(trans);
    if (given == nullptr) return add_matrix(r, name, nullptr, c, CUBLAS_OP_N, c.rows, c.columns, {Read, factor});
    const Layout layout = read(given);
    require(layout.batches == c.batches, "the layouts' batch counts differ");
    require_supported(is_complex(layout.type) == is_complex(c.type) && is_integer(layout.type) == is_integer(c.type),
                      "integer, real and complex matrices cannot be mixed");
    return add_matrix(r, name, address, layout, trans, c.rows, c.columns, {Read, factor});
}

void transform(Routine& r, const Transform& t, const void* alpha, const void* a, cublasLtMatrixLayout_t a_layout,
               const void* beta, const void* b, cublasLtMatrixLayout_t b_layout, void* c, const Layout& c_layout) {
    require_supported(t.pointer_mode <= CUBLASLT_POINTER_MODE_DEVICE, "alpha and beta must be scalars");
    const auto a_scale = r.batched(c_layout.batches).scalar("alpha", {alpha, t.scale_type});
    const auto b_scale = r.scalar("beta", {beta, t.scale_type});
    const auto first = add_input(r, "A", a, a_layout, t.transa, c_layout, a_scale);
    const auto second = add_input(r, "B", b, b_layout, t.transb, c_layout, b_scale);
    const auto out = add_matrix(r, "C", c, c_layout, CUBLAS_OP_N, c_layout.rows, c_layout.columns, Write);
    r.submit([=](const Batch& at) {
        at[out].fill([&, x = at[first], y = at[second], p = at[a_scale].get(), q = at[b_scale].get()](s64 i, s64 j) {
            return p * x.get(t.transa, i, j) + q * y.get(t.transb, i, j);
        });
    });
}

}  // namespace
}  // namespace simt::libraries::cublas

using namespace simt::libraries::cublas;

cublasStatus_t cublasLtMatrixTransform(cublasLtHandle_t handle, cublasLtMatrixTransformDesc_t operation,
                                       const void* alpha, const void* A, cublasLtMatrixLayout_t Adesc, const void* beta,
                                       const void* B, cublasLtMatrixLayout_t Bdesc, void* C,
                                       cublasLtMatrixLayout_t Cdesc, cudaStream_t stream) {
    return run(__func__, [&] {
        Routine r("cublasLtMatrixTransform", handle, "cuBLASLt");
        const Transform t = read(operation);
        apply_settings(r, stream, t.pointer_mode);
        transform(r, t, alpha, A, Adesc, beta, B, Bdesc, C, read(Cdesc));
    });
}
