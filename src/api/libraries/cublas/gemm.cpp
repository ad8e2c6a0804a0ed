// General products, in all their forms.
#include "api/libraries/cublas/openblas.hpp"
#include "api/libraries/cublas/product_types.hpp"
#include "api/libraries/cublas/routines.hpp"

namespace simt::libraries::cublas {
namespace {

/// The math mode turns the plain single-precision compute type into a fast one.
cublasComputeType_t with_math_mode(cublasComputeType_t compute, cublasMath_t mode) {
    const unsigned kind = mode & (CUBLAS_FP32_EMULATED_BF16X9_MATH - 1);
    const bool is_fast = kind == CUBLAS_TF32_TENSOR_OP_MATH || kind == CUBLAS_TENSOR_OP_MATH;
    return compute == CUBLAS_COMPUTE_32F && is_fast ? CUBLAS_COMPUTE_32F_FAST_TF32 : compute;
}

bool is_algorithm(cublasGemmAlgo_t algo) {
    return (algo >= CUBLAS_GEMM_DEFAULT && algo <= CUBLAS_GEMM_ALGO23) ||
           (algo >= CUBLAS_GEMM_DEFAULT_TENSOR_OP && algo <= CUBLAS_GEMM_ALGO15_TENSOR_OP) ||
           algo == CUBLAS_GEMM_AUTOTUNE;
}

bool is_word_aligned(const Array& array) {
    return array.ld % 4 == 0 && (array.is_pointer_array || reinterpret_cast<u64>(array.address) % 4 == 0);
}

Array from_element(Array array, s64 index, s64 ld = 1) {
    const s64 bytes = array.is_pointer_array ? s64{sizeof(void*)} : element_type(array.type).bytes;
    if (array.address != nullptr) array.address = static_cast<const std::byte*>(array.address) + index * bytes;
    array.ld = ld;
    return array;
}

}  // namespace

s64 Sizes::operator[](s64 index) const {
    require(narrow != nullptr || wide != nullptr, "an array of sizes is null");
    return narrow != nullptr ? narrow[index] : wide[index];
}

void gemm(Routine& r, Product p, Array alpha, Array a, Array b, Array beta, Array c, Compute compute) {
    check(p.transa, "transa");
    check(p.transb, "transb");
    check_size("m", p.m);
    check_size("n", p.n);
    check_size("k", p.k);
    const auto scale = r.scalar("alpha", alpha);
    const auto keep = r.scalar("beta", beta);
    const auto left = r.matrix("A", a, p.transa, p.m, p.k, {Read, scale});
    const auto right = r.matrix("B", b, p.transb, p.k, p.n, {Read, scale});
    const auto out = r.matrix("C", c, p.m, p.n, {ReadWrite, keep});

    const cudaDataType accumulator = element_type(alpha.type).real;
    if (a.type != b.type || !is_product(accumulator, a.type, c.type) || is_complex(alpha.type) != is_complex(c.type)) {
        refuse_product(accumulator, a.type, b.type, c.type);
    }
    require_supported(accumulator != CUDA_R_32I || (is_word_aligned(a) && is_word_aligned(b)),
                      "an integer product needs lda, ldb and the addresses of A and B to be multiples of 4");
    const cublasComputeType_t precision = with_math_mode(compute.value_or(CUBLAS_COMPUTE_32F), r.settings.math_mode);
    const bool rounds = r.settings.has_tf32 && uses_tf32(precision, a.type, p.m, p.n);
    r.submit([=](const Batch& at) {
        const auto input = [&](ArgumentId id) { return rounds ? rounded_to_tf32(at[id]) : at[id]; };
        blas("?gemm", {p.transa, p.transb, p.m, p.n, p.k, at[scale], input(left), input(right), at[keep], at[out]});
    });
}

void gemm_ex(Routine& r, Product p, const void* alpha, Array a, Array b, const void* beta, Array c, s64 batches,
             cublasComputeType_t compute, cublasGemmAlgo_t algo) {
    require(is_algorithm(algo), "algo is out of range");
    require(batches >= 0, "the batch count is negative", CUBLAS_STATUS_EXECUTION_FAILED);
    const cudaDataType scale = scale_type(compute, c.type);
    gemm(r.batched(batches), p, {alpha, scale}, a, b, {beta, scale}, c, compute);
}

void gemm_groups(Routine& r, const Groups& groups, Array alpha, Array a, Array b, Array beta, Array c,
                 Compute compute) {
    check_size("the group count", groups.count);
    require_supported(r.settings.pointer_mode == CUBLAS_POINTER_MODE_HOST, "groups need their scalars on the host");
    require(groups.count == 0 || (groups.transa != nullptr && groups.transb != nullptr), "transa or transb is null");
    // The first pass has empty batches, so that a bad group is refused before any is computed.
    for (const bool computes : {false, true}) {
        s64 first = 0;
        for (s64 i = 0; i < groups.count; first += groups.batches[i++]) {
            check_size("a group's size", groups.batches[i]);
            gemm(Routine(r).batched(computes ? groups.batches[i] : 0),
                 {groups.transa[i], groups.transb[i], groups.m[i], groups.n[i], groups.k[i]}, from_element(alpha, i),
                 from_element(a, first, groups.lda[i]), from_element(b, first, groups.ldb[i]), from_element(beta, i),
                 from_element(c, first, groups.ldc[i]), compute);
        }
    }
}

void gemm_groups_ex(Routine& r, const Groups& groups, const void* alpha, Array a, Array b, const void* beta, Array c,
                    cublasComputeType_t compute) {
    const bool is_single = compute == CUBLAS_COMPUTE_32F_PEDANTIC || compute == CUBLAS_COMPUTE_32F_FAST_TF32;
    const bool is_plain = compute == CUBLAS_COMPUTE_32F || compute == CUBLAS_COMPUTE_64F;
    require_supported(a.type == c.type && !is_complex(c.type) && (is_plain || (is_single && c.type == CUDA_R_32F)),
                      "cuBLAS does not have groups of this combination of types");
    const cudaDataType scale = scale_type(compute, c.type);
    gemm_groups(r, groups, {alpha, scale}, a, b, {beta, scale}, c, compute);
}

}  // namespace simt::libraries::cublas
