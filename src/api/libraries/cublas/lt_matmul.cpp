// cublasLtMatmul: D = epilogue(alpha op(A) op(B) + beta C).
#include <cublasLt.h>

#include <algorithm>

#include "api/libraries/cublas/lt_epilogue.hpp"
#include "api/libraries/cublas/openblas.hpp"
#include "api/libraries/cublas/product_types.hpp"

namespace simt::libraries::cublas {
namespace {

/// The product is computed a few columns at a time, so that the host needs no second copy of a large D.
constexpr s64 kPanelElements = s64{1} << 22;

/// An input in a type and order that BLAS takes.
struct Input {
    Input(const HostMatrix& given, cublasOperation_t operation, cudaDataType work, bool rounds)
        : matrix(given), trans(operation) {
        const bool is_row_major = given.order == CUBLASLT_ORDER_ROW;
        if (rounds) {
            matrix = rounded_to_tf32(given);
        } else if (given.type->id != work || (is_row_major && trans == CUBLAS_OP_C)) {
            matrix = given.converted(work);
        } else if (is_row_major) {
            matrix = given.transposed();
            trans = trans == CUBLAS_OP_N ? CUBLAS_OP_T : CUBLAS_OP_N;
        }
    }

    /// What becomes these columns after the operation.
    HostMatrix columns(s64 first, s64 count) const {
        return trans == CUBLAS_OP_N ? matrix.block(0, first, matrix.rows, count)
                                    : matrix.block(first, 0, count, matrix.columns);
    }

    HostMatrix matrix;
    cublasOperation_t trans;
};

std::optional<ArgumentId> add_scale(Routine& r, const char* name, const Scale& scale, s64 count) {
    if (scale.address == nullptr) return std::nullopt;
    return r.values(name, scale.address, scale.mode == CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F ? count : 1, Read);
}

/// For each of `count` rows or columns, the product of these factors. Each is a scalar, a vector, or absent.
std::vector<Number> combined(const Batch& at, s64 count, std::initializer_list<std::optional<ArgumentId>> factors) {
    std::vector<Number> products(count, 1);
    for (const std::optional<ArgumentId>& factor : factors) {
        if (!factor) continue;
        const HostMatrix values = at[*factor];
        for (s64 i = 0; i < count; ++i) products[i] *= values.get(values.rows == 1 ? 0 : i);
    }
    return products;
}

struct Computation {
    LtProduct product;
    ArgumentId alpha, beta;
    LtProduct::Matrices matrices;
    EpilogueArguments epilogue_arguments;
    std::optional<ArgumentId> a_scale, b_scale, c_scale;
    bool rounds;

    void operator()(const Batch& at) const {
        const s64 m = product.m;
        const cudaDataType work = element_type(scale_type(product.matmul.compute, product.d.type)).work;
        const Input a(at[matrices.a], product.matmul.transa, work, rounds);
        const Input b(at[matrices.b], product.matmul.transb, work, rounds);
        const HostMatrix c = at[matrices.c];
        const HostMatrix d = at[matrices.d];
        const std::vector<Number> row_factors = combined(at, m, {alpha, a_scale});
        const std::vector<Number> column_factors = combined(at, product.n, {b_scale});
        const Number c_factor = combined(at, 1, {beta, c_scale})[0];
        Epilogue epilogue(product, epilogue_arguments, at);

        const HostMatrix panel = HostMatrix::zeros(work, m, std::min(product.n, kPanelElements / m + 1));
        for (s64 first = 0; first < product.n; first += panel.columns) {
            const s64 count = std::min(panel.columns, product.n - first);
            blas("?gemm", {a.trans, b.trans, m, count, product.k, HostMatrix::constant(work, 1), a.matrix,
                           b.columns(first, count), HostMatrix::constant(work, 0), panel});
            for (s64 j = first; j < first + count; ++j) {
                for (s64 i = 0; i < m; ++i) {
                    const Number x =
                        row_factors[i] * column_factors[j] * panel.get(i, j - first) + c_factor * c.get(i, j);
                    d.set(i, j, {epilogue.apply(i, j, x.real()), x.imag()});
                }
            }
        }
        epilogue.finish(at[matrices.a], at[matrices.b]);
    }
};

}  // namespace
}  // namespace simt::libraries::cublas

using namespace simt::libraries;
using namespace simt::libraries::cublas;

// Every algorithm is the same here, and the host needs no workspace.
cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, const void* alpha, const void* A,
                              cublasLtMatrixLayout_t Adesc, const void* B, cublasLtMatrixLayout_t Bdesc,
                              const void* beta, const void* C, cublasLtMatrixLayout_t Cdesc, void* D,
                              cublasLtMatrixLayout_t Ddesc, const cublasLtMatmulAlgo_t* /*algo*/, void* workspace,
                              size_t workspaceBytes, cudaStream_t stream) {
    return run(__func__, [&] {
        Routine r("cublasLtMatmul", handle, "cuBLASLt");
        require(workspace != nullptr || workspaceBytes == 0, "the workspace is null, but has a size");
        const LtProduct p(operation, Adesc, Bdesc, Cdesc, Ddesc);
        const Matmul& matmul = p.matmul;
        apply_settings(r, stream, matmul.pointer_mode);
        const auto scale = p.has_alpha_vector()
                               ? r.values("alpha", {alpha, matmul.scale_type, 1, matmul.alpha_stride}, p.m, Read)
                               : r.scalar("alpha", {alpha, matmul.scale_type});
        const auto keep = r.scalar("beta", {beta, matmul.scale_type});
        const Computation computation{p,
                                      scale,
                                      keep,
                                      p.add_matrices(r, A, B, C, D, keep),
                                      {r, p},
                                      add_scale(r, "the scale of A", matmul.a_scale, p.m),
                                      add_scale(r, "the scale of B", matmul.b_scale, p.n),
                                      add_scale(r, "the scale of C", matmul.c_scale, 1),
                                      r.settings.has_tf32 && uses_tf32(matmul.compute, p.a.type, p.m, p.n)};
        require(p.m > 0 && p.n > 0 && p.d.batches > 0, "D is empty", CUBLAS_STATUS_EXECUTION_FAILED);
        r.submit(computation);
    });
}
