// cuBLASLt's choice of algorithms. simt has one, which computes every product that the H100 can, with no workspace.
#include <cublasLt.h>

#include <cstring>

#include "api/libraries/cublas/lt_product.hpp"

namespace simt::libraries::cublas {
namespace {

constexpr int kOnlyAlgorithm = 0;

/// The contents of a cublasLtMatmulAlgo_t. A program can change them, but they change no result.
struct Configuration {
    s32 id = kOnlyAlgorithm;
    u32 tile = CUBLASLT_MATMUL_TILE_UNDEFINED;
    s32 splits = 1;
    u32 reduction = CUBLASLT_REDUCTION_SCHEME_NONE;
    u32 swizzling = 0;
    u32 option = 0;
    u32 stages = CUBLASLT_MATMUL_STAGES_UNDEFINED;
    u16 inner_shape = 0;
    u16 cluster_shape = 0;
};
static_assert(sizeof(Configuration) <= sizeof(cublasLtMatmulAlgo_t));

#define SIMT_ROW(name, member) SIMT_ATTRIBUTE(CUBLASLT_ALGO_CONFIG_##name, Configuration, member)
constexpr Attribute kConfigurationAttributes[] = {
    SIMT_ROW(ID, id),
    SIMT_ROW(TILE_ID, tile),
    SIMT_ROW(SPLITK_NUM, splits),
    SIMT_ROW(REDUCTION_SCHEME, reduction),
    SIMT_ROW(CTA_SWIZZLING, swizzling),
    SIMT_ROW(CUSTOM_OPTION, option),
    SIMT_ROW(STAGES_ID, stages),
    SIMT_ROW(INNER_SHAPE_ID, inner_shape),
    SIMT_ROW(CLUSTER_SHAPE_ID, cluster_shape),
};
#undef SIMT_ROW

struct Capabilities {
    u32 none = 0;
    u32 yes = 1;
    u32 any_alignment = 1;
    u32 pointer_modes = 1U << CUBLASLT_POINTER_MODE_HOST | 1U << CUBLASLT_POINTER_MODE_DEVICE;
    u32 epilogues = 2U * SumOfB - 1;
    u64 no_flags = 0;
};

#define SIMT_ROW(name, member) SIMT_ATTRIBUTE(CUBLASLT_ALGO_CAP_##name, Capabilities, member)
constexpr Attribute kCapabilityAttributes[] = {
    SIMT_ROW(SPLITK_SUPPORT, none),
    SIMT_ROW(REDUCTION_SCHEME_MASK, none),
    SIMT_ROW(CTA_SWIZZLING_SUPPORT, none),
    SIMT_ROW(STRIDED_BATCH_SUPPORT, yes),
    SIMT_ROW(OUT_OF_PLACE_RESULT_SUPPORT, yes),
    SIMT_ROW(UPLO_SUPPORT, none),
    SIMT_ROW(CUSTOM_OPTION_MAX, none),
    SIMT_ROW(CUSTOM_MEMORY_ORDER, none),
    SIMT_ROW(POINTER_MODE_MASK, pointer_modes),
    SIMT_ROW(EPILOGUE_MASK, epilogues),
    SIMT_ROW(LD_NEGATIVE, none),
    SIMT_ROW(NUMERICAL_IMPL_FLAGS, no_flags),
    SIMT_ROW(MIN_ALIGNMENT_A_BYTES, any_alignment),
    SIMT_ROW(MIN_ALIGNMENT_B_BYTES, any_alignment),
    SIMT_ROW(MIN_ALIGNMENT_C_BYTES, any_alignment),
    SIMT_ROW(MIN_ALIGNMENT_D_BYTES, any_alignment),
    SIMT_ROW(POINTER_ARRAY_BATCH_SUPPORT, yes),
    SIMT_ROW(FLOATING_POINT_EMULATION_SUPPORT, none),
    {CUBLASLT_ALGO_CAP_TILE_IDS, 0, 0},  // These two are empty lists.
    {CUBLASLT_ALGO_CAP_STAGES_IDS, 0, 0},
};
#undef SIMT_ROW

cublasLtMatmulAlgo_t only_algorithm() {
    const Configuration configuration;
    cublasLtMatmulAlgo_t algo{};
    std::memcpy(&algo, &configuration, sizeof configuration);
    return algo;
}

cublasLtMatmulHeuristicResult_t choose(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                                       cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t c,
                                       cublasLtMatrixLayout_t d) {
    Routine unsubmitted("", handle);
    LtProduct(operation, a, b, c, d).add_matrices(unsubmitted, nullptr, nullptr, nullptr, nullptr, {});
    return {.algo = only_algorithm(), .workspaceSize = 0, .state = CUBLAS_STATUS_SUCCESS, .wavesCount = 1};
}

void require_algorithm(const cublasLtMatmulAlgo_t* algo) { require(algo != nullptr, "algo is null"); }

}  // namespace
}  // namespace simt::libraries::cublas

using namespace simt::libraries::cublas;
using simt::libraries::require;

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                                              cublasLtMatrixLayout_t Adesc, cublasLtMatrixLayout_t Bdesc,
                                              cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
                                              cublasLtMatmulPreference_t preference, int requested,
                                              cublasLtMatmulHeuristicResult_t* results, int* count) {
    return run(__func__, [&] {
        give(count, 0);
        const cublasLtMatmulHeuristicResult_t choice = choose(handle, operation, Adesc, Bdesc, Cdesc, Ddesc);
        read(preference);
        require(requested > 0, "the requested count is not positive");
        give(results, choice);
        *count = 1;
    });
}

cublasStatus_t cublasLtMatmulAlgoCheck(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                                       cublasLtMatrixLayout_t Adesc, cublasLtMatrixLayout_t Bdesc,
                                       cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
                                       const cublasLtMatmulAlgo_t* algo, cublasLtMatmulHeuristicResult_t* result) {
    return run(__func__, [&] {
        cublasLtMatmulHeuristicResult_t choice = choose(handle, operation, Adesc, Bdesc, Cdesc, Ddesc);
        require_algorithm(algo);
        choice.algo = *algo;
        give(result, choice);
    });
}

cublasStatus_t cublasLtMatmulAlgoGetIds(cublasLtHandle_t handle, cublasComputeType_t compute, cudaDataType scale,
                                        cudaDataType Atype, cudaDataType Btype, cudaDataType Ctype, cudaDataType Dtype,
                                        int requested, int* ids, int* count) {
    return run(__func__, [&] {
        find_handle(handle);
        give(count, 0);
        require(requested > 0, "the requested count is not positive");
        check_product_types(compute, scale, Atype, Btype, Ctype, Dtype);
        give(ids, kOnlyAlgorithm);
        *count = 1;
    });
}

// A program may name an algorithm that it once found on a GPU, so any number stands for ours.
cublasStatus_t cublasLtMatmulAlgoInit(cublasLtHandle_t handle, cublasComputeType_t compute, cudaDataType scale,
                                      cudaDataType Atype, cudaDataType Btype, cudaDataType Ctype, cudaDataType Dtype,
                                      int id, cublasLtMatmulAlgo_t* algo) {
    return run(__func__, [&] {
        find_handle(handle);
        require_supported(id >= 0, "there is no algorithm with a negative id");
        check_product_types(compute, scale, Atype, Btype, Ctype, Dtype);
        give(algo, only_algorithm());
        set_attribute(kConfigurationAttributes, algo, CUBLASLT_ALGO_CONFIG_ID, &id, sizeof id);
    });
}

cublasStatus_t cublasLtMatmulAlgoCapGetAttribute(const cublasLtMatmulAlgo_t* algo,
                                                 cublasLtMatmulAlgoCapAttributes_t attribute, void* value, size_t bytes,
                                                 size_t* written) {
    return run(__func__, [&] {
        require_algorithm(algo);
        const Capabilities capabilities;
        get_attribute(kCapabilityAttributes, &capabilities, attribute, value, bytes, written);
    });
}

cublasStatus_t cublasLtMatmulAlgoConfigSetAttribute(cublasLtMatmulAlgo_t* algo,
                                                    cublasLtMatmulAlgoConfigAttributes_t attribute, const void* value,
                                                    size_t bytes) {
    return run(__func__, [&] {
        require_algorithm(algo);
        require(attribute != CUBLASLT_ALGO_CONFIG_ID, "an algorithm's id cannot be changed");
        set_attribute(kConfigurationAttributes, algo, attribute, value, bytes);
    });
}

cublasStatus_t cublasLtMatmulAlgoConfigGetAttribute(const cublasLtMatmulAlgo_t* algo,
                                                    cublasLtMatmulAlgoConfigAttributes_t attribute, void* value,
                                                    size_t bytes, size_t* written) {
    return run(__func__, [&] {
        require_algorithm(algo);
        get_attribute(kConfigurationAttributes, algo, attribute, value, bytes, written);
    });
}
