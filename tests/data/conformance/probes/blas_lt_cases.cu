// cuBLASLt's products in every type and epilogue, its transforms, its descriptors, and their misuse.
// flags: -O1 -lcublasLt
#include <cublasLt.h>

#include <functional>

#include "blas_probe.h"

cublasLtHandle_t lt;
Arena* arena;
void* workspace;
constexpr size_t kWorkspace = 32 << 20;

struct Layout {
    Type type = F32;
    int order = CUBLASLT_ORDER_COL, padding = 16, extra_rows = 0, extra_batches = 0;
    bool broadcast = false, pointers = false;
    cublasLtMatrixLayoutOpaque_t opaque;
    char* data;

    void make(const char* name, int rows, int columns, int batches, const std::function<double(size_t)>& value) {
        rows += extra_rows, batches += extra_batches;
        const int tile = order == CUBLASLT_ORDER_COL4_4R2_8C ? 8 : order == CUBLASLT_ORDER_COL32_2R_4R4 ? 32 : 1;
        const int64_t ld = padding + (order == 0 ? rows : order == 1 ? columns : (rows + tile - 1) / tile * tile * 32);
        const int64_t size = (ld + 16) * (order == 0 ? columns : order == 1 ? rows : (columns + 31) / 32), stride = broadcast ? 0 : size;
        const int mode = pointers;
        data = arena->add(name, type, size * std::max(batches, 1), value);
        if (pointers) data = arena->add_pointers({data + size * type.size(), data});
        cublasLtMatrixLayoutInit(&opaque, type.id, rows, columns, ld);
        cublasLtMatrixLayoutSetAttribute(&opaque, CUBLASLT_MATRIX_LAYOUT_ORDER, &order, 4);
        cublasLtMatrixLayoutSetAttribute(&opaque, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batches, 4);
        cublasLtMatrixLayoutSetAttribute(&opaque, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride, 8);
        cublasLtMatrixLayoutSetAttribute(&opaque, CUBLASLT_MATRIX_LAYOUT_BATCH_MODE, &mode, 4);
    }
};

// Under GELU, all inputs of the activation are multiples of 8, where it and its derivative are exact.
struct Matmul {
    Layout a, b, c, d;
    Type scale = F32;
    int compute = CUBLAS_COMPUTE_32F, epilogue = 1, mode = 0, ta = 1, tb = 0, tc = 0, fill = 2, m = 32, n = 16, k = 48, batches = 1;
    double alpha = 2, beta = -1, unit = 1;
    const Type *bias_type = nullptr, *aux_type = nullptr;
    int64_t bias_stride = 0, alpha_stride = 0, aux_ld = 128;
    int scales = 0, scale_mode = 0;  // One bit for each of A, B, C, D, D's amax, the aux output and its amax.
    bool in_place = false, no_c = false, no_bias = false, no_aux = false, no_algo = false, nan_a = false, nan_c = false;

    Matmul(Type in, Type out) { a.type = b.type = in, c.type = d.type = out; }

    // Gives the heuristic's status, the product's, and a hash of the results.
    std::string run(const std::string& label) {
        Random random(label);
        if (epilogue & (32 | 64)) unit = 8;
        const auto small = [&](size_t) { return random(-2, 2); };
        const auto units = [&](size_t) { return random(-2, 2) * unit; };
        const auto nan = [](size_t) { return NAN; };
        arena->clear();
        a.make("A", ta ? k : m, ta ? m : k, batches, [&](size_t i) { return nan_a ? NAN : small(i); });
        b.make("B", tb ? n : k, tb ? k : n, batches, small);
        c.make("C", m, n, batches, [&](size_t i) { return nan_c ? NAN : small(i); });
        d.make("D", m, n, batches, nan);
        cublasLtMatmulDescOpaque_t desc;
        if (int status = cublasLtMatmulDescInit(&desc, cublasComputeType_t(compute), scale.id)) return "init" + std::to_string(status);
        std::string result;
        const auto set = [&](int attribute, auto value) {
            if (int status = cublasLtMatmulDescSetAttribute(&desc, cublasLtMatmulDescAttributes_t(attribute), &value, sizeof value))
                result += "set" + std::to_string(attribute) + ":" + std::to_string(status) + ",";
        };
        set(CUBLASLT_MATMUL_DESC_POINTER_MODE, mode), set(CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue), set(CUBLASLT_MATMUL_DESC_FILL_MODE, fill);
        set(CUBLASLT_MATMUL_DESC_TRANSA, ta), set(CUBLASLT_MATMUL_DESC_TRANSB, tb), set(CUBLASLT_MATMUL_DESC_TRANSC, tc);
        set(CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE, bias_stride), set(CUBLASLT_MATMUL_DESC_ALPHA_VECTOR_BATCH_STRIDE, alpha_stride);
        const bool fp8 = a.type.exponent && a.type.bytes == 1;
        if (epilogue & (4 | 16 | 256 | 512) && !no_bias) {
            const Type& usual = !fp8 ? (d.type.id == CUDA_R_8I ? F32 : d.type) : c.type.id == CUDA_R_16F ? F16 : BF16;
            set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, arena->add("bias", bias_type ? *bias_type : usual, 512, units));
            if (bias_type) set(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, bias_type->id);
        }
        if (epilogue & 128) {
            const bool mask = epilogue & (2 | 8);
            char* aux = mask ? arena->add("aux", U8, 32 * n * batches, [&](size_t) { return random(0, 255); })
                             : arena->add("aux", aux_type ? *aux_type : d.type, 256 * n * batches, units);
            if (!no_aux) set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, aux);
            set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, aux_ld);
            if (batches > 1) set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE, aux_ld * n);
            if (aux_type) set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE, aux_type->id);
        }
        const int attributes[] = {17, 18, 19, 20, 21, 23, 24};
        for (int i = 0; i < 7; i++)
            if (scales >> i & 1) set(attributes[i], arena->add("scale", F32, 64, [&](size_t) { return i == 4 || i == 6 ? 5000 : 1 << random(1, 3); }));
        if (scale_mode) set(CUBLASLT_MATMUL_DESC_A_SCALE_MODE, scale_mode), set(CUBLASLT_MATMUL_DESC_B_SCALE_MODE, scale_mode);
        char* alphas = arena->add("alpha", scale, 256, [&](size_t i) { return alpha * unit * (1 + i % 3); }, mode == 0);
        char* betas = arena->add("beta", scale, 256, [&](size_t i) { return beta * unit * (1 + i % 2); }, mode == 0 || mode == 4);
        arena->upload();

        Layout& out = in_place ? c : d;
        cublasLtMatmulPreferenceOpaque_t preference;
        cublasLtMatmulPreferenceInit(&preference);
        cublasLtMatmulPreferenceSetAttribute(&preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &kWorkspace, 8);
        cublasLtMatmulHeuristicResult_t choice;
        int found = 0;
        result += std::to_string(cublasLtMatmulAlgoGetHeuristic(lt, &desc, &a.opaque, &b.opaque, &c.opaque, &out.opaque, &preference, 1, &choice, &found));
        const int status = cublasLtMatmul(lt, &desc, alphas, a.data, &a.opaque, b.data, &b.opaque, betas, no_c ? nullptr : c.data, &c.opaque,
                                          out.data, &out.opaque, found && !no_algo ? &choice.algo : nullptr, workspace, kWorkspace, 0);
        result += "," + std::to_string(status);
        if (status) return result;
        Hash hash;
        if (details) printf("\n  %s:", label.c_str());
        arena->hash_changes(hash, 16);
        if (details) printf("\n");
        char digest[8];
        sprintf(digest, "=%04x", hash.digest());
        return result + digest;
    }
};

int skip;
#define CASE(in, out, ...)                                                          \
    if (skip-- <= 0) {                                                                               \
        Matmul x(in, out);                                                          \
        __VA_ARGS__;                                                                \
        const std::string label = std::string(in.name) + ">" + out.name + " " #__VA_ARGS__; \
        const std::string result = x.run(label);                                    \
        printf("%s: %s\n", label.c_str(), result.c_str());                          \
    }

void types() {
    const Type all[] = {F16, BF16, F32, F64, C32, C64, I8, CI8, I32, E4M3, E5M2};
    for (int compute : {64, 65, 68, 69, 70, 71, 72, 73, 74, 75, 77, 78, 79})
        for (const Type& scale : {F16, F32, F64, C32, C64, I32}) {
            std::string line;
            for (const Type& in : all)
                for (const Type& out : all) {
                    // With a fast compute type, a GPU ignores the type of these outputs.
                    if (compute >= 74 && in.bytes >= 4 && in.id != out.id) continue;
                    Matmul x(in, out);
                    x.compute = compute, x.scale = scale, x.m = x.k = 16, x.n = 8;
                    x.a.padding = x.b.padding = x.c.padding = x.d.padding = 0;
                    const std::string label = std::string(in.name) + ">" + out.name, result = x.run(label);
                    if (result.find('=') != std::string::npos) line += " " + label + ":" + result;
                }
            if (!line.empty()) printf("compute %d, scale %s:%s\n", compute, scale.name, line.c_str());
        }
    for (const Type& a : {E4M3, E5M2})
        for (const Type& b : {E4M3, E5M2})
            for (const Type& c : {F16, BF16, F32}) {
                std::string line;
                for (const Type& d : {F16, BF16, F32, E4M3, E5M2}) {
                    Matmul x(a, c);
                    x.b.type = b, x.d.type = d;
                    line += std::string(" ") + d.name + ":" + x.run("fp8");
                }
                printf("%s %s %s:%s\n", a.name, b.name, c.name, line.c_str());
            }
}

void epilogues() {
    const Type pairs[][2] = {{F32, F32}, {F16, F16}, {BF16, BF16}, {F16, F32}, {F64, F64}, {E4M3, BF16}, {E4M3, F32}, {I8, I32}, {I8, I8}, {C32, C32}};
    for (const auto& pair : pairs)
        for (int epilogue : {2, 130, 4, 6, 134, 136, 152, 32, 160, 36, 164, 192, 208, 256, 512}) {
            const std::string label = std::string(pair[0].name) + ">" + pair[1].name + " epilogue " + std::to_string(epilogue);
            std::string line;
            for (int variant = 0; variant < 4; variant++) {
                Matmul x(pair[0], pair[1]);
                if (pair[0].id == CUDA_R_64F) x.compute = CUBLAS_COMPUTE_64F;
                if (pair[0].id == CUDA_R_8I) x.compute = CUBLAS_COMPUTE_32I;
                if (pair[0].bytes == 8 || pair[0].parts == 2 || pair[1].id == CUDA_R_32I) x.scale = pair[1];
                x.epilogue = epilogue;
                if (variant == 1) x.ta = 0, x.tb = 1;
                if (variant == 2) x.ta = 0, x.beta = 0, x.in_place = true;
                if (variant == 3) x.batches = 2, x.bias_stride = 64;
                line += " " + x.run(label);
            }
            printf("%s:%s\n", label.c_str(), line.c_str());
        }
}

void cases() {
    for (const Type& t : {F32, BF16}) {
        CASE(t, t, x.no_algo = true)
        CASE(t, t, x.m = 7, x.n = 5, x.k = 3, x.a.padding = 1, x.d.padding = 3)
        CASE(t, t, x.beta = 0, x.nan_c = true)
        CASE(t, t, x.beta = 0, x.nan_c = true, x.mode = 1)
        CASE(t, t, x.alpha = 0, x.nan_a = true)
        CASE(t, t, x.beta = 0, x.no_c = true)
        CASE(t, t, x.k = 0)
        CASE(t, t, x.m = 0)
        CASE(t, t, x.batches = 0)
        CASE(t, t, x.batches = 2, x.a.broadcast = x.c.broadcast = true)
        CASE(t, t, x.batches = 2, x.a.extra_batches = -1)
        CASE(t, t, x.batches = 2, x.c.extra_batches = -1)
        CASE(t, t, x.batches = 2, x.a.pointers = x.b.pointers = x.c.pointers = x.d.pointers = true)
        CASE(t, t, x.batches = 2, x.epilogue = 4)
        CASE(t, t, x.a.order = 1)
        CASE(t, t, x.b.order = 1, x.tb = 1)
        CASE(t, t, x.c.order = x.d.order = 1)
        CASE(t, t, x.c.order = 1)
        CASE(t, t, x.c.order = x.d.order = 1, x.epilogue = 2)
        CASE(t, t, x.a.order = x.b.order = x.c.order = x.d.order = 1, x.epilogue = 4)
        CASE(t, t, x.a.order = x.b.order = 1, x.epilogue = 4)
        CASE(t, t, x.a.order = 2)
        CASE(t, t, x.mode = 1)
        CASE(t, t, x.mode = 2)
        CASE(t, t, x.mode = 3)
        CASE(t, t, x.mode = 4)
        CASE(t, t, x.mode = 4, x.batches = 2, x.alpha_stride = 64)
        CASE(t, t, x.mode = 4, x.epilogue = 6)
        CASE(t, t, x.ta = x.tb = 2)
        CASE(t, t, x.ta = 9)
        CASE(t, t, x.tc = 1, x.n = 32)
        CASE(t, t, x.fill = 0, x.n = 32)
        CASE(t, t, x.a.padding = -1)
        CASE(t, t, x.d.padding = -1)
        CASE(t, t, x.a.extra_rows = 8)
        CASE(t, t, x.c.extra_rows = 8)
        CASE(t, t, x.d.extra_rows = 8)
        CASE(t, t, x.b.type = F16)
        CASE(t, t, x.d.type = F16)
        CASE(t, t, x.scale = F64)
        CASE(t, t, x.compute = 70, x.scale = F64)
        CASE(t, t, x.epilogue = 4, x.no_bias = true)
        CASE(t, t, x.epilogue = 4, x.bias_type = &F32)
        CASE(t, t, x.epilogue = 4, x.bias_type = &BF16)
        CASE(t, t, x.epilogue = 160, x.no_aux = true)
        CASE(t, t, x.epilogue = 160, x.aux_ld = 16)
        CASE(t, t, x.epilogue = 160, x.aux_ld = 40)
        CASE(t, t, x.epilogue = 130, x.aux_ld = 64)
        CASE(t, t, x.epilogue = 130, x.m = 128)
        CASE(t, t, x.scales = 3)
        CASE(t, t, x.scales = 16)
    }
    CASE(BF16, F32, x.epilogue = 4, x.bias_type = &BF16)
    CASE(E4M3, BF16, x.scales = 3)
    CASE(E4M3, BF16, x.scales = 4)
    CASE(E4M3, BF16, x.scales = 8)
    CASE(E4M3, BF16, x.scales = 16)
    CASE(E4M3, BF16, x.scales = 3, x.scale_mode = 3)
    CASE(E4M3, BF16, x.mode = 3)
    CASE(E4M3, BF16, x.mode = 4)
    CASE(E4M3, BF16, x.m = 24)
    CASE(E4M3, BF16, x.m = 20)
    CASE(E4M3, F32, x.m = 20)
    CASE(E4M3, F32, x.epilogue = 4, x.bias_type = &F32)
    CASE(E4M3, BF16, x.epilogue = 4, x.bias_type = &F32)
    CASE(F16, F16, x.mode = 3)
    CASE(F16, F16, x.mode = 4)
    CASE(F16, F16, x.compute = 64, x.scale = F16, x.epilogue = 6)
    CASE(F32, F32, x.epilogue = 512, x.tb = 1)
    CASE(F32, F32, x.epilogue = 160, x.aux_type = &F16)
    CASE(F32, F32, x.epilogue = 130, x.m = 20)
    CASE(E4M3, BF16, x.scales = 3, x.epilogue = 6)
    CASE(E4M3, BF16, x.scales = 3, x.mode = 1)
    CASE(E4M3, BF16, x.ta = 0)
    CASE(E4M3, BF16, x.tb = 1)
    CASE(E4M3, BF16, x.k = 40)
    CASE(E4M3, BF16, x.a.padding = 4)
    CASE(E4M3, BF16, x.n = 5)
    CASE(E4M3, BF16, x.a.order = x.b.order = x.c.order = x.d.order = 1, x.ta = 0, x.tb = 1)
    CASE(E4M3, BF16, x.d.type = E4M3, x.scales = 27)
    CASE(E4M3, BF16, x.d.type = E4M3, x.scales = 31)
    CASE(E4M3, BF16, x.d.type = E4M3, x.scales = 27, x.epilogue = 6)
    CASE(E4M3, F16, x.d.type = E4M3, x.scales = 27, x.epilogue = 164, x.aux_type = &F16)
    CASE(E4M3, F16, x.d.type = E4M3, x.scales = 123, x.epilogue = 164, x.aux_type = &E4M3)
    CASE(E4M3, BF16, x.b.type = E5M2, x.d.type = E5M2, x.scales = 27, x.alpha = 64)
    CASE(I8, I32, x.compute = 72, x.scale = I32, x.ta = 0)
    CASE(I8, I32, x.compute = 72, x.scale = I32, x.tb = 1)
    CASE(I8, I32, x.compute = 72, x.scale = I32, x.a.padding = 1)
    CASE(I8, I32, x.compute = 72, x.scale = I32, x.ta = 0, x.tb = 1, x.a.order = x.c.order = x.d.order = 2, x.b.order = 3,
         x.a.padding = x.b.padding = x.c.padding = x.d.padding = 0)
    CASE(I8, I8, x.compute = 72, x.alpha = 0.5)
    CASE(I8, I8, x.compute = 72, x.alpha = 16)
    CASE(I8, I8, x.compute = 72, x.mode = 2)
    CASE(I8, I8, x.compute = 72, x.mode = 3)
    CASE(I8, I8, x.compute = 72, x.mode = 4)
    CASE(I8, I8, x.compute = 72, x.mode = 4, x.batches = 2, x.alpha_stride = 64)
    CASE(I8, I32, x.compute = 72, x.scale = I32, x.mode = 4)
    CASE(C32, C32, x.scale = C32, x.ta = 2, x.tb = 2)
    CASE(C32, C32, x.scale = C32, x.ta = 2, x.a.order = x.b.order = x.c.order = x.d.order = 1)
}

void transform(const char* label, Type from, Type to, Type scale, int order_a, int order_c, int ta, double alpha, double beta,
               int mode = 0, int batches = 1, int extra_rows = 0) {
    Random random(label);
    const auto small = [&](size_t) { return random(-7, 7); };
    Layout a{from, order_a, 0, extra_rows}, b{from}, c{to, order_c, 0};
    arena->clear();
    a.make("A", ta ? 40 : 36, ta ? 36 : 40, batches, small), b.make("B", 36, 40, batches, small);
    c.make("C", 36, 40, batches, [](size_t) { return 0; });
    char* alphas = arena->add("alpha", scale, 64, [&](size_t i) { return alpha * (1 + i % 3); }, mode == 0);
    char* betas = arena->add("beta", scale, 64, [&](size_t) { return beta; }, mode == 0);
    arena->upload();
    cublasLtMatrixTransformDesc_t desc;
    cublasLtMatrixTransformDescCreate(&desc, scale.id);
    cublasLtMatrixTransformDescSetAttribute(desc, CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA, &ta, 4);
    cublasLtMatrixTransformDescSetAttribute(desc, CUBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE, &mode, 4);
    const int status = cublasLtMatrixTransform(lt, desc, alphas, a.data, &a.opaque, betas, beta ? b.data : nullptr,
                                               beta ? &b.opaque : nullptr, c.data, &c.opaque, 0);
    Hash hash;
    arena->hash_changes(hash, 16);
    printf("transform %s: %d=%04x\n", label, status, hash.digest());
    cublasLtMatrixTransformDescDestroy(desc);
}
#define TRANSFORM(...) if (skip-- <= 0) transform(#__VA_ARGS__, __VA_ARGS__)

void transforms() {
    TRANSFORM(F32, F32, F32, 0, 0, 0, 2, -1);
    TRANSFORM(F32, F32, F32, 0, 1, 1, 2, 0);
    TRANSFORM(F32, F16, F32, 1, 0, 0, 1, 3);
    TRANSFORM(F16, F16, F16, 0, 0, 1, 1, 1);
    TRANSFORM(BF16, F32, F32, 0, 0, 0, 1, 1);
    TRANSFORM(F64, F64, F64, 0, 1, 0, 2, 1, 1);
    TRANSFORM(F32, F32, F32, 0, 1, 0, 2, 1, 0, 2);
    TRANSFORM(C32, C32, C32, 0, 0, 2, 2, 1);
    TRANSFORM(F32, I8, F32, 0, 0, 0, 0.5, 32);
    TRANSFORM(I8, I8, F32, 0, 2, 0, 1, 0);
    TRANSFORM(I8, I8, F32, 0, 3, 0, 1, 0);
    TRANSFORM(I8, I8, F32, 0, 4, 1, 1, 0);
    TRANSFORM(I32, I32, F32, 2, 0, 0, 1, 0);
    TRANSFORM(I32, I32, I32, 0, 1, 0, 2, 1);
    TRANSFORM(F32, F32, F32, 0, 0, 0, 1, 1, 0, 1, 4);
    TRANSFORM(F32, C32, F32, 0, 0, 0, 1, 1);
}

// For each attribute: its size and first value, then the statuses of a wrong size, of a null buffer, and of setting it.
template <class Object, class Attribute>
void attributes(const char* label, Object* object, int count, cublasStatus_t (*get)(Object*, Attribute, void*, size_t, size_t*),
                cublasStatus_t (*set)(Object*, Attribute, const void*, size_t)) {
    for (int i = 0; i < count; i++) {
        size_t size = 0, written = 0;
        uint64_t value[2] = {}, one = 1, back = 0;
        const Attribute attribute = Attribute(i);
        if (i == 9 && count > 20 || i == 16 || i >= 27 && i <= 30) continue;
        if (int status = get(object, attribute, nullptr, 0, &size)) {
            printf("%s %d: %d\n", label, i, status);
            continue;
        }
        printf("%s %d: %d", label, i, get(object, attribute, value, size, &written));
        printf(" %zu %zu %llx", size, written, (unsigned long long)value[0]);
        printf(" %d", get(object, attribute, value, size + 1, nullptr));
        printf(" %d", get(object, attribute, nullptr, size, nullptr));
        printf(" %d", get(object, attribute, nullptr, 0, nullptr));
        printf(" %d", set(object, attribute, value, size + 1));
        printf(" %d", set(object, attribute, nullptr, size));
        printf(" %d", set(object, attribute, &one, size));
        get(object, attribute, &back, size, nullptr);
        printf(" %d\n", int(back));
    }
}

void descriptors() {
    cublasLtMatrixLayout_t layout;
    cublasLtMatmulDesc_t desc;
    cublasLtMatmulPreference_t preference;
    cublasLtMatrixTransformDesc_t transform;
    cublasLtMatrixLayoutCreate(&layout, CUDA_R_16F, 3, 4, 5);
    cublasLtMatmulDescCreate(&desc, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    cublasLtMatmulPreferenceCreate(&preference);
    cublasLtMatrixTransformDescCreate(&transform, CUDA_R_16F);
    attributes("layout", layout, 10, cublasLtMatrixLayoutGetAttribute, cublasLtMatrixLayoutSetAttribute);
    attributes("matmul", desc, 40, cublasLtMatmulDescGetAttribute, cublasLtMatmulDescSetAttribute);
    attributes("preference", preference, 14, cublasLtMatmulPreferenceGetAttribute, cublasLtMatmulPreferenceSetAttribute);
    attributes("transform", transform, 5, cublasLtMatrixTransformDescGetAttribute, cublasLtMatrixTransformDescSetAttribute);
    cublasLtMatrixLayoutDestroy(layout), cublasLtMatmulDescDestroy(desc);
    cublasLtMatmulPreferenceDestroy(preference), cublasLtMatrixTransformDescDestroy(transform);
}

// The arguments, if any, choose one part and how many of its cases to skip.
int main(int argc, char** argv) {
    if (cublasLtCreate(&lt) || cudaMalloc(&workspace, kWorkspace)) return 1;
    setvbuf(stdout, nullptr, _IOLBF, 0);
    if (argc > 2) skip = atoi(argv[2]);
    Arena memory;
    arena = &memory;
    void (*const parts[])() = {types, epilogues, cases, transforms, descriptors};
    for (int i = 0; i < 5; i++)
        if (argc < 2 || atoi(argv[1]) == i) parts[i]();
    cudaFree(memory.device), cudaFree(workspace);
    return cublasLtDestroy(lt);
}
