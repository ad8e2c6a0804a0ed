#include "api/libraries/cublas/lt_descriptors.hpp"

#include <cublasLt.h>

#include <algorithm>
#include <cstring>

namespace simt::libraries::cublas {
namespace {

#define SIMT_ROW(id, member) SIMT_ATTRIBUTE(CUBLASLT_MATRIX_LAYOUT_##id, Layout, member)
constexpr Attribute kLayoutAttributes[] = {
    SIMT_ROW(TYPE, type),
    SIMT_ROW(ORDER, order),
    SIMT_ROW(ROWS, rows),
    SIMT_ROW(COLS, columns),
    SIMT_ROW(LD, ld),
    SIMT_ROW(BATCH_COUNT, batches),
    SIMT_ROW(STRIDED_BATCH_OFFSET, stride),
    SIMT_ROW(PLANE_OFFSET, plane_offset),
    SIMT_ROW(BATCH_MODE, batch_mode),
};
#undef SIMT_ROW

#define SIMT_ROW(id, member) SIMT_ATTRIBUTE(CUBLASLT_MATMUL_DESC_##id, Matmul, member)
constexpr Attribute kMatmulAttributes[] = {
    SIMT_ROW(COMPUTE_TYPE, compute),
    SIMT_ROW(SCALE_TYPE, scale_type),
    SIMT_ROW(POINTER_MODE, pointer_mode),
    SIMT_ROW(TRANSA, transa),
    SIMT_ROW(TRANSB, transb),
    SIMT_ROW(TRANSC, transc),
    SIMT_ROW(FILL_MODE, fill_mode),
    SIMT_ROW(EPILOGUE, epilogue),
    SIMT_ROW(BIAS_POINTER, bias),
    SIMT_ROW(BIAS_BATCH_STRIDE, bias_stride),
    SIMT_ROW(BIAS_DATA_TYPE, bias_type),
    SIMT_ROW(EPILOGUE_AUX_POINTER, aux),
    SIMT_ROW(EPILOGUE_AUX_LD, aux_ld),
    SIMT_ROW(EPILOGUE_AUX_BATCH_STRIDE, aux_stride),
    SIMT_ROW(EPILOGUE_AUX_DATA_TYPE, aux_type),
    SIMT_ROW(EPILOGUE_AUX_AMAX_POINTER, aux_amax),
    SIMT_ROW(EPILOGUE_AUX_SCALE_POINTER, aux_scale.address),
    SIMT_ROW(EPILOGUE_AUX_SCALE_MODE, aux_scale.mode),
    SIMT_ROW(A_SCALE_POINTER, a_scale.address),
    SIMT_ROW(A_SCALE_MODE, a_scale.mode),
    SIMT_ROW(B_SCALE_POINTER, b_scale.address),
    SIMT_ROW(B_SCALE_MODE, b_scale.mode),
    SIMT_ROW(C_SCALE_POINTER, c_scale.address),
    SIMT_ROW(C_SCALE_MODE, c_scale.mode),
    SIMT_ROW(D_SCALE_POINTER, d_scale.address),
    SIMT_ROW(D_SCALE_MODE, d_scale.mode),
    SIMT_ROW(D_OUT_SCALE_POINTER, d_out_scale.address),
    SIMT_ROW(D_OUT_SCALE_MODE, d_out_scale.mode),
    SIMT_ROW(AMAX_D_POINTER, d_amax),
    SIMT_ROW(ALPHA_VECTOR_BATCH_STRIDE, alpha_stride),
    SIMT_ROW(SM_COUNT_TARGET, sm_count_target),
    SIMT_ROW(FAST_ACCUM, fast_accumulation),
    SIMT_ROW(EMULATION_DESCRIPTOR, emulation),
};
#undef SIMT_ROW

#define SIMT_ROW(id, member) SIMT_ATTRIBUTE(CUBLASLT_MATRIX_TRANSFORM_DESC_##id, Transform, member)
constexpr Attribute kTransformAttributes[] = {
    SIMT_ROW(SCALE_TYPE, scale_type),
    SIMT_ROW(POINTER_MODE, pointer_mode),
    SIMT_ROW(TRANSA, transa),
    SIMT_ROW(TRANSB, transb),
};
#undef SIMT_ROW

#define SIMT_ROW(id, member) SIMT_ATTRIBUTE(CUBLASLT_MATMUL_PREF_##id, Preference, member)
constexpr Attribute kPreferenceAttributes[] = {
    SIMT_ROW(SEARCH_MODE, search_mode),
    SIMT_ROW(MAX_WORKSPACE_BYTES, workspace_bytes),
    SIMT_ROW(REDUCTION_SCHEME_MASK, reduction_schemes),
    SIMT_ROW(MIN_ALIGNMENT_A_BYTES, a_alignment),
    SIMT_ROW(MIN_ALIGNMENT_B_BYTES, b_alignment),
    SIMT_ROW(MIN_ALIGNMENT_C_BYTES, c_alignment),
    SIMT_ROW(MIN_ALIGNMENT_D_BYTES, d_alignment),
    SIMT_ROW(MAX_WAVES_COUNT, waves),
    SIMT_ROW(IMPL_MASK, implementations),
};
#undef SIMT_ROW

/// One kind of descriptor, which keeps a `Contents` in the bytes of an `Opaque`. `kTag` tells a live one from other
/// memory.
template <class Opaque, class Contents, const auto& kAttributes, u32 kTag>
class Kind {
public:
    template <class... Fields>
    static void initialise(Opaque* descriptor, std::size_t bytes, Fields... fields) {
        require(descriptor != nullptr, "the descriptor is null");
        require(bytes >= sizeof(Opaque), "the descriptor is too small", CUBLAS_STATUS_ALLOC_FAILED);
        store(descriptor, {Contents{fields...}, kTag, false});
    }

    template <class... Fields>
    static void create(Opaque** result, Fields... fields) {
        require(result != nullptr, "the pointer for the descriptor is null");
        *result = new Opaque;
        store(*result, {Contents{fields...}, kTag, true});
    }

    static void destroy(Opaque* descriptor) {
        if (descriptor == nullptr) return;
        require(load(descriptor).is_allocated, "the program has allocated this descriptor itself");
        explicit_bzero(descriptor, sizeof *descriptor);
        delete descriptor;
    }

    static Contents read(const Opaque* descriptor) { return load(descriptor).contents; }

    static void get(const Opaque* descriptor, unsigned id, void* value, std::size_t bytes, std::size_t* written) {
        const Contents contents = read(descriptor);
        get_attribute(kAttributes, &contents, id, value, bytes, written);
    }

    static void set(Opaque* descriptor, unsigned id, const void* value, std::size_t bytes) {
        Stored stored = load(descriptor);
        set_attribute(kAttributes, &stored.contents, id, value, bytes);
        store(descriptor, stored);
    }

private:
    struct Stored {
        Contents contents;
        u32 tag;
        bool is_allocated;
    };
    static_assert(sizeof(Stored) <= sizeof(Opaque));

    static void store(Opaque* descriptor, const Stored& stored) { std::memcpy(descriptor, &stored, sizeof stored); }

    static Stored load(const Opaque* descriptor) {
        require(descriptor != nullptr, "a descriptor is null");
        Stored stored{};
        std::memcpy(static_cast<void*>(&stored), descriptor, sizeof stored);
        require(stored.tag == kTag, "a descriptor was never created, or has been destroyed");
        return stored;
    }
};

// The table of descriptors finds these by their names.
using cublasLtMatrixLayoutKind = Kind<cublasLtMatrixLayoutOpaque_t, Layout, kLayoutAttributes, 0x51e7a001>;
using cublasLtMatmulDescKind = Kind<cublasLtMatmulDescOpaque_t, Matmul, kMatmulAttributes, 0x51e7a002>;
using cublasLtMatrixTransformDescKind =
    Kind<cublasLtMatrixTransformDescOpaque_t, Transform, kTransformAttributes, 0x51e7a003>;
using cublasLtMatmulPreferenceKind =
    Kind<cublasLtMatmulPreferenceOpaque_t, Preference, kPreferenceAttributes, 0x51e7a004>;

const Attribute& find_attribute(std::span<const Attribute> attributes, unsigned id) {
    const auto found = std::ranges::find(attributes, id, &Attribute::id);
    if (found == attributes.end()) refuse(fmt::format("there is no attribute {}", id));
    return *found;
}

void check_buffer(const Attribute& attribute, const void* value, std::size_t bytes) {
    if (bytes != attribute.bytes) {
        refuse(fmt::format("attribute {} has {} bytes, and not {}", attribute.id, attribute.bytes, bytes));
    }
    require(value != nullptr, "the attribute's buffer is null");
}

}  // namespace

Layout read(cublasLtMatrixLayout_t descriptor) { return cublasLtMatrixLayoutKind::read(descriptor); }
Matmul read(cublasLtMatmulDesc_t descriptor) { return cublasLtMatmulDescKind::read(descriptor); }
Transform read(cublasLtMatrixTransformDesc_t descriptor) { return cublasLtMatrixTransformDescKind::read(descriptor); }
Preference read(cublasLtMatmulPreference_t descriptor) { return cublasLtMatmulPreferenceKind::read(descriptor); }

void get_attribute(std::span<const Attribute> attributes, const void* object, unsigned id, void* value,
                   std::size_t bytes, std::size_t* written) {
    const Attribute& attribute = find_attribute(attributes, id);
    if (bytes == 0 || attribute.bytes == 0) return give(written, attribute.bytes);
    check_buffer(attribute, value, bytes);
    std::memcpy(value, static_cast<const std::byte*>(object) + attribute.offset, bytes);
    if (written != nullptr) *written = bytes;
}

void set_attribute(std::span<const Attribute> attributes, void* object, unsigned id, const void* value,
                   std::size_t bytes) {
    const Attribute& attribute = find_attribute(attributes, id);
    check_buffer(attribute, value, bytes);
    std::memcpy(static_cast<std::byte*>(object) + attribute.offset, value, bytes);
}

void apply_settings(Routine& r, cudaStream_t stream, cublasLtPointerMode_t mode) {
    r.settings.stream = stream;
    r.settings.pointer_mode =
        mode == CUBLASLT_POINTER_MODE_DEVICE ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST;
}

ArgumentId add_matrix(Routine& r, const char* name, const void* address, const Layout& layout,
                      cublasOperation_t operation, u64 rows, u64 columns, Use use) {
    if (operation != CUBLAS_OP_N) std::swap(rows, columns);
    if (layout.rows != rows || layout.columns != columns) {
        refuse(fmt::format("the layout of {} is {} by {}, but the others need {} by {}", name, layout.rows,
                           layout.columns, rows, columns));
    }
    require(static_cast<s64>(rows | columns) >= 0, "a layout has a negative size");
    require(layout.order <= CUBLASLT_ORDER_COL32_2R_4R4, "a layout's order is out of range");
    require(layout.batch_mode <= CUBLASLT_BATCH_MODE_POINTER_ARRAY, "a layout's batch mode is out of range");
    if (layout.plane_offset != 0) unsupported("complex matrices whose parts are in separate planes");
    Array array(address, layout.type, layout.ld, layout.stride);
    array.order = layout.order;
    array.is_pointer_array = layout.batch_mode == CUBLASLT_BATCH_MODE_POINTER_ARRAY;
    return r.matrix(name, array, static_cast<s64>(rows), static_cast<s64>(columns), use);
}

}  // namespace simt::libraries::cublas

using namespace simt::libraries::cublas;

#define __SIMT_DESCRIPTOR(Name, Id, parameters, arguments)                                                   \
    cublasStatus_t Name##Create(Name##_t* result __SIMT_LIST parameters) {                                   \
        return run(__func__, [&] { Name##Kind::create(result __SIMT_LIST arguments); });                     \
    }                                                                                                        \
    cublasStatus_t Name##Init_internal(Name##_t descriptor, size_t size __SIMT_LIST parameters) {            \
        return run(#Name "Init", [&] { Name##Kind::initialise(descriptor, size __SIMT_LIST arguments); });   \
    }                                                                                                        \
    cublasStatus_t Name##Destroy(Name##_t descriptor) {                                                      \
        return run(__func__, [&] { Name##Kind::destroy(descriptor); });                                      \
    }                                                                                                        \
    cublasStatus_t Name##SetAttribute(Name##_t descriptor, Id id, const void* value, size_t bytes) {         \
        return run(__func__, [&] { Name##Kind::set(descriptor, id, value, bytes); });                        \
    }                                                                                                        \
    cublasStatus_t Name##GetAttribute(Name##_t descriptor, Id id, void* value, size_t bytes, size_t* size) { \
        return run(__func__, [&] { Name##Kind::get(descriptor, id, value, bytes, size); });                  \
    }
#include <simt_compat/blas_lt_descriptors.def>
