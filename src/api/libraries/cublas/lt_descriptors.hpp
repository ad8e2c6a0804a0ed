// The contents of cuBLASLt's descriptors. They are plain values, because a program may allocate and copy them itself.
#pragma once

#include <simt_compat/blas_lt_types.h>

#include <span>

#include "api/libraries/cublas/routine.hpp"

namespace simt::libraries::cublas {

struct Layout {
    Layout() = default;
    Layout(cudaDataType of, u64 row_count, u64 column_count, s64 leading)
        : type(of), rows(row_count), columns(column_count), ld(leading) {}

    cudaDataType type;
    cublasLtOrder_t order = CUBLASLT_ORDER_COL;
    u64 rows;
    u64 columns;
    s64 ld;
    s64 stride = 0;
    s64 plane_offset = 0;
    s32 batches = 1;
    cublasLtBatchMode_t batch_mode = CUBLASLT_BATCH_MODE_STRIDED;
};

/// A factor in device memory that an fp8 matrix is stored with.
struct Scale {
    const float* address = nullptr;
    cublasLtMatmulMatrixScale_t mode = CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F;
};

/// In place of a data type, this asks for the usual one.
inline constexpr s32 kDefaultType = -1;

struct Matmul {
    cublasComputeType_t compute;
    cudaDataType scale_type;
    cublasLtPointerMode_t pointer_mode = CUBLASLT_POINTER_MODE_HOST;
    cublasOperation_t transa = CUBLAS_OP_N;
    cublasOperation_t transb = CUBLAS_OP_N;
    cublasOperation_t transc = CUBLAS_OP_N;
    cublasFillMode_t fill_mode = CUBLAS_FILL_MODE_FULL;
    cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
    s32 bias_type = kDefaultType;
    s32 aux_type = kDefaultType;
    void* bias = nullptr;
    s64 bias_stride = 0;
    void* aux = nullptr;
    s64 aux_ld = 0;
    s64 aux_stride = 0;
    s64 alpha_stride = 0;
    Scale a_scale, b_scale, c_scale, d_scale, aux_scale, d_out_scale;
    float* d_amax = nullptr;
    float* aux_amax = nullptr;
    void* emulation = nullptr;
    s32 sm_count_target = 0;
    s8 fast_accumulation = 0;
};

struct Transform {
    cudaDataType scale_type;
    cublasLtPointerMode_t pointer_mode = CUBLASLT_POINTER_MODE_HOST;
    cublasOperation_t transa = CUBLAS_OP_N;
    cublasOperation_t transb = CUBLAS_OP_N;
};

/// What the search for an algorithm may choose. simt's one algorithm meets every such limit.
struct Preference {
    u32 search_mode = CUBLASLT_SEARCH_BEST_FIT;
    u32 reduction_schemes = CUBLASLT_REDUCTION_SCHEME_MASK;
    u32 a_alignment = 256, b_alignment = 256, c_alignment = 256, d_alignment = 256;
    float waves = 0;
    u64 workspace_bytes = 0;
    u64 implementations = ~u64{0};
};

// These throw if the descriptor is null, or is not a live one of its kind.
Layout read(cublasLtMatrixLayout_t descriptor);
Matmul read(cublasLtMatmulDesc_t descriptor);
Transform read(cublasLtMatrixTransformDesc_t descriptor);
Preference read(cublasLtMatmulPreference_t descriptor);

/// Where a struct keeps the attribute `id`.
struct Attribute {
    unsigned id;
    std::size_t offset;
    std::size_t bytes;
};
#define SIMT_ATTRIBUTE(id, Struct, member) \
    Attribute { id, offsetof(Struct, member), sizeof(std::declval<Struct>().member) }

/// With no bytes, this only says in `written` how many the attribute has.
void get_attribute(std::span<const Attribute> attributes, const void* object, unsigned id, void* value,
                   std::size_t bytes, std::size_t* written);
void set_attribute(std::span<const Attribute> attributes, void* object, unsigned id, const void* value,
                   std::size_t bytes);

/// A call of cuBLASLt takes these settings from its arguments, and not from its handle.
void apply_settings(Routine& r, cudaStream_t stream, cublasLtPointerMode_t mode);

/// Adds the matrix that `layout` describes. After `operation`, it must have `rows` and `columns`.
ArgumentId add_matrix(Routine& r, const char* name, const void* address, const Layout& layout,
                      cublasOperation_t operation, u64 rows, u64 columns, Use use);

}  // namespace simt::libraries::cublas
