#include "api/libraries/cublas/lt_product.hpp"

#include <algorithm>

#include "api/libraries/cublas/product_types.hpp"

namespace simt::libraries::cublas {
namespace {

constexpr cublasLtEpilogue_t kEpilogues[] = {
    CUBLASLT_EPILOGUE_DEFAULT,   CUBLASLT_EPILOGUE_BIAS,        CUBLASLT_EPILOGUE_RELU,
    CUBLASLT_EPILOGUE_RELU_BIAS, CUBLASLT_EPILOGUE_RELU_AUX,    CUBLASLT_EPILOGUE_RELU_AUX_BIAS,
    CUBLASLT_EPILOGUE_DRELU,     CUBLASLT_EPILOGUE_DRELU_BGRAD, CUBLASLT_EPILOGUE_GELU,
    CUBLASLT_EPILOGUE_GELU_BIAS, CUBLASLT_EPILOGUE_GELU_AUX,    CUBLASLT_EPILOGUE_GELU_AUX_BIAS,
    CUBLASLT_EPILOGUE_DGELU,     CUBLASLT_EPILOGUE_DGELU_BGRAD, CUBLASLT_EPILOGUE_BGRADA,
    CUBLASLT_EPILOGUE_BGRADB,
};

bool is_half(cudaDataType type) { return type == CUDA_R_16F || type == CUDA_R_16BF; }

bool is_fp8_product(cublasComputeType_t compute, cudaDataType a, cudaDataType b, cudaDataType c, cudaDataType d) {
    if (accumulator_type(compute) != CUDA_R_32F || compute == CUBLAS_COMPUTE_32F_PEDANTIC) return false;
    if (a == CUDA_R_8F_E5M2 && b == CUDA_R_8F_E5M2) return false;
    return is_fp8(d) ? is_half(c) && (d == a || d == b) : c == d && (is_half(d) || d == CUDA_R_32F);
}

/// Whether the elements that one sum reads lie side by side. They do in an untransposed operand of order
/// `untransposed`.
bool has_contiguous_sums(const Layout& layout, cublasOperation_t trans, cublasLtOrder_t untransposed) {
    return (layout.order == untransposed) == (trans == CUBLAS_OP_N);
}

}  // namespace

void check_product_types(cublasComputeType_t compute, cudaDataType scale, cudaDataType a, cudaDataType b,
                         cudaDataType c, cudaDataType d) {
    const cudaDataType accumulator = accumulator_type(compute);
    const bool is_fp8_input = is_fp8(a) && is_fp8(b);
    const bool is_quantised = accumulator == CUDA_R_32I && a == CUDA_R_8I && d == CUDA_R_8I;
    require(a == b || is_fp8_input, "A and B have different types");
    const cudaDataType expected = is_quantised ? CUDA_R_32F : scale_type(compute, d);
    if (scale != expected) refuse(fmt::format("these types need the scale type {}", element_type(expected).name));
    require_supported(c == d || is_fp8(d), "C and D have different types");
    if (is_fp8_input ? !is_fp8_product(compute, a, b, c, d) : !is_quantised && !is_product(accumulator, a, d)) {
        refuse_product(accumulator, a, b, d);
    }
}

LtProduct::LtProduct(cublasLtMatmulDesc_t operation, cublasLtMatrixLayout_t a_layout, cublasLtMatrixLayout_t b_layout,
                     cublasLtMatrixLayout_t c_layout, cublasLtMatrixLayout_t d_layout)
    : matmul(read(operation)),
      a(read(a_layout)),
      b(read(b_layout)),
      c(read(c_layout != nullptr ? c_layout : d_layout)),
      d(read(d_layout)),
      m(static_cast<s64>(d.rows)),
      n(static_cast<s64>(d.columns)),
      k(static_cast<s64>(matmul.transa == CUBLAS_OP_N ? a.columns : a.rows)) {
    check(matmul.transa, "transa");
    check(matmul.transb, "transb");
    check_product_types(matmul.compute, matmul.scale_type, a.type, b.type, c.type, d.type);
    check_layouts();
    check_scales();
    if (matmul.epilogue != CUBLASLT_EPILOGUE_DEFAULT) check_epilogue();
}

void LtProduct::check_layouts() const {
    require(a.batches == d.batches && b.batches == d.batches && c.batches == d.batches,
            "the layouts' batch counts differ");
    require(c.order == d.order, "C and D have different orders");
    require_supported(matmul.transc == CUBLAS_OP_N, "C cannot be transposed");
    require_supported(matmul.fill_mode == CUBLAS_FILL_MODE_FULL, "the fill mode must be CUBLAS_FILL_MODE_FULL");
    const bool is_integer = accumulator_type(matmul.compute) == CUDA_R_32I;
    require_supported(!is_tiled(a.order) && !is_tiled(b.order) && !is_tiled(d.order),
                      "an H100 has no product of tiled matrices");
    if (is_fp8(a.type) || d.type == CUDA_R_8I) {
        require_supported(has_contiguous_sums(a, matmul.transa, CUBLASLT_ORDER_ROW) &&
                              has_contiguous_sums(b, matmul.transb, CUBLASLT_ORDER_COL),
                          "with these 8-bit types, a column-major A must be transposed and B must not");
    }
    if (is_fp8(a.type)) {
        require_supported(k % 16 == 0 && a.ld % 16 == 0 && b.ld % 16 == 0,
                          "an fp8 product needs k and the leading dimensions of A and B to be multiples of 16");
        require_supported((d.order == CUBLASLT_ORDER_COL ? m : n) * element_type(d.type).bytes % 16 == 0,
                          "an fp8 product needs each column of D to be a multiple of 16 bytes");
    }
    require_supported(!is_integer || (a.ld % 4 == 0 && b.ld % 4 == 0),
                      "an integer product needs the leading dimensions of A and B to be multiples of 4");
}

void LtProduct::check_scales() const {
    require(matmul.pointer_mode <= CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST,
            "the pointer mode is out of range");
    require_supported(
        matmul.pointer_mode <= CUBLASLT_POINTER_MODE_DEVICE || (has_alpha_vector() && d.type == CUDA_R_8I),
        "only alpha can be a vector, with an int8 output and beta on the host");
    for (const Scale* scale : {&matmul.a_scale, &matmul.b_scale, &matmul.c_scale, &matmul.d_scale, &matmul.aux_scale}) {
        require(scale->address == nullptr || is_fp8(a.type), "only an fp8 product can have scales");
        const bool is_input = scale == &matmul.a_scale || scale == &matmul.b_scale;
        if (scale->mode != CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F &&
            (scale->mode != CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F || !is_input)) {
            unsupported("a scale for each block of a matrix");
        }
    }
    if (matmul.d_out_scale.address != nullptr) unsupported("a scale for each block of a matrix");
    require(is_fp8(d.type) || (matmul.d_amax == nullptr && matmul.d_scale.address == nullptr),
            "only an fp8 D can have a scale or an amax");
}

void LtProduct::check_epilogue() const {
    require(std::ranges::count(kEpilogues, matmul.epilogue) != 0, "the epilogue is out of range");
    require_supported(!is_complex(d.type) && d.type != CUDA_R_32I, "a complex or int32 output cannot have an epilogue");
    require_supported(d.order != CUBLASLT_ORDER_ROW || !(has_bias() || has(Aux)),
                      "a row-major D cannot have a bias or an auxiliary matrix");
    require_supported(!has(SumOfA) || matmul.transa == CUBLAS_OP_N, "the epilogue BGRADA needs A untransposed");
    require_supported(!has(SumOfB) || matmul.transb != CUBLAS_OP_N, "the epilogue BGRADB needs B transposed");
    require(!has_bias() || bias_type() == d.type || is_fp8(a.type) || d.type == CUDA_R_8I,
            "the bias must have the type of D");
    require_supported(!has_bias() || !is_fp8(a.type) || is_half(bias_type()), "an fp8 product needs a 16-bit bias");
    require(!has(Aux) || has_mask() || aux_type() == d.type || is_fp8(a.type),
            "the auxiliary matrix must have the type of D");
    require(!has(Aux) || matmul.aux_ld >= m, "the leading dimension of the auxiliary matrix is less than m");
    require(!has_mask() || matmul.aux_ld % 128 == 0, "the leading dimension of ReLU's mask is not a multiple of 128");
}

cudaDataType LtProduct::bias_type() const {
    if (matmul.bias_type != kDefaultType) return static_cast<cudaDataType>(matmul.bias_type);
    if (is_fp8(a.type)) return c.type == CUDA_R_16F ? CUDA_R_16F : CUDA_R_16BF;
    return d.type == CUDA_R_8I ? matmul.scale_type : d.type;
}

cudaDataType LtProduct::aux_type() const {
    return matmul.aux_type != kDefaultType ? static_cast<cudaDataType>(matmul.aux_type) : d.type;
}

LtProduct::Matrices LtProduct::add_matrices(Routine& r, const void* a_data, const void* b_data, const void* c_data,
                                            const void* d_data, std::optional<ArgumentId> beta) const {
    r.batched(d.batches);
    return {add_matrix(r, "A", a_data, a, matmul.transa, m, k, Read),
            add_matrix(r, "B", b_data, b, matmul.transb, k, n, Read),
            add_matrix(r, "C", c_data, c, CUBLAS_OP_N, m, n, {Read, beta}),
            add_matrix(r, "D", d_data, d, CUBLAS_OP_N, m, n, Write)};
}

}  // namespace simt::libraries::cublas
