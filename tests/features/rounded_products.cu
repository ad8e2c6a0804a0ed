// Tensor-core products whose sums are not exact, with subnormals, infinities and NaNs. Any argument prints each result.
#include <cuda_fp16.h>
#include <mma.h>

#include <cstdint>
#include <cstdio>

constexpr int kWarps = 64;
constexpr int kThreads = 32 * kWarps;

struct Operands {
    unsigned a[4], b[2], c[4];
};

#define A2 "{%4,%5}, "
#define A4 "{%4,%5,%6,%7}, "
#define B1 "{%8}, "
#define B2 "{%8,%9}, "
#define C2 "{%0,%1}"
#define C4 "{%0,%1,%2,%3}"
#define PRODUCT(name, form, c_list, a_list, b_list)                                          \
    __global__ void name(Operands* all) {                                                    \
        Operands& o = all[blockIdx.x * 32 + threadIdx.x];                                    \
        asm("mma.sync.aligned." form " " c_list ", " a_list b_list c_list ";"                \
            : "+r"(o.c[0]), "+r"(o.c[1]), "+r"(o.c[2]), "+r"(o.c[3])                         \
            : "r"(o.a[0]), "r"(o.a[1]), "r"(o.a[2]), "r"(o.a[3]), "r"(o.b[0]), "r"(o.b[1])); \
    }

PRODUCT(f16_k16, "m16n8k16.row.col.f32.f16.f16.f32", C4, A4, B2)
PRODUCT(f16_k8, "m16n8k8.row.col.f32.f16.f16.f32", C4, A2, B1)
PRODUCT(f16_to_f16, "m16n8k16.row.col.f16.f16.f16.f16", C2, A4, B2)
PRODUCT(bf16_k16, "m16n8k16.row.col.f32.bf16.bf16.f32", C4, A4, B2)
PRODUCT(tf32_k8, "m16n8k8.row.col.f32.tf32.tf32.f32", C4, A4, B2)
PRODUCT(tf32_k4, "m16n8k4.row.col.f32.tf32.tf32.f32", C4, A2, B1)
PRODUCT(e4m3_k32, "m16n8k32.row.col.f32.e4m3.e4m3.f32", C4, A4, B2)
PRODUCT(e5m2_k32, "m16n8k32.row.col.f32.e5m2.e4m3.f32", C4, A4, B2)
PRODUCT(s8_saturated, "m16n8k32.row.col.satfinite.s32.s8.u8.s32", C4, A4, B2)
PRODUCT(s4_k64, "m16n8k64.row.col.s32.s4.u4.s32", C4, A4, B2)

__global__ void f64_k4(Operands* all) {
    Operands& o = all[blockIdx.x * 32 + threadIdx.x];
    const auto wide = [](const unsigned* words) { return __hiloint2double(words[1], words[0]); };
    double c[2] = {wide(o.c), wide(o.c + 2)};
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+d"(c[0]), "+d"(c[1])
        : "d"(wide(o.a)), "d"(wide(o.b)));
    memcpy(o.c, c, sizeof c);
}

/// The same data through wmma, whose fragments we fill as we please.
template <class Element, int K>
__global__ void through_wmma(Operands* all) {
    namespace wmma = nvcuda::wmma;
    Operands& o = all[blockIdx.x * 32 + threadIdx.x];
    wmma::fragment<wmma::matrix_a, 16, 16, K, Element, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, 16, 16, K, Element, wmma::col_major> b;
    wmma::fragment<wmma::accumulator, 16, 16, K, float> c;
    for (unsigned i = 0; i < sizeof a.x / 4; ++i) memcpy(reinterpret_cast<char*>(a.x) + 4 * i, &o.a[i % 4], 4);
    for (unsigned i = 0; i < sizeof b.x / 4; ++i) memcpy(reinterpret_cast<char*>(b.x) + 4 * i, &o.b[i % 2], 4);
    for (unsigned i = 0; i < 8; ++i) c.x[i] = __uint_as_float(o.c[i % 4]);
    wmma::mma_sync(c, a, b, c);
    for (unsigned i = 0; i < 4; ++i) o.c[i] = __float_as_uint(c.x[i + 4 * (i % 2)]);
}

struct Format {
    unsigned bits, exponent_bits;
};

enum Spread { kNearOne, kTiny, kAnything };

std::uint64_t state = 1;
unsigned draw() { return (state = state * 6364136223846793005 + 1442695040888963407) >> 32; }

unsigned word_of(Format format, Spread spread) {
    unsigned word = draw();
    if (spread == kAnything || format.exponent_bits == 0) return word;
    const unsigned fraction_bits = format.bits - 1 - format.exponent_bits;
    const unsigned bias = (1U << (format.exponent_bits - 1)) - 1;
    for (unsigned shift = fraction_bits; shift < 32; shift += format.bits) {
        const unsigned exponent = spread == kTiny ? draw() % 3 : bias - 3 + draw() % 7;
        word = (word & ~((2 * bias + 1) << shift)) | exponent << shift;
    }
    return word;
}

void run(const char* name, void (*kernel)(Operands*), Format in, Format out, bool prints_each) {
    Operands* all = nullptr;
    cudaMallocManaged(&all, kThreads * sizeof(Operands));
    std::printf("%s", name);
    for (const Spread spread : {kNearOne, kTiny, kAnything}) {
        for (int t = 0; t < kThreads; ++t) {
            for (unsigned& a : all[t].a) a = word_of(in, spread);
            for (unsigned& b : all[t].b) b = word_of(in, spread == kTiny ? kNearOne : spread);
            for (unsigned& c : all[t].c) c = word_of(out, spread);
        }
        kernel<<<kWarps, 32>>>(all);
        cudaDeviceSynchronize();
        unsigned hash = 2166136261;
        for (int t = 0; t < kThreads; ++t) {
            for (const unsigned c : all[t].c) {
                hash = (hash ^ c) * 16777619;
                if (prints_each) std::printf("\n%s %d %08x", name, spread, c);
            }
        }
        if (!prints_each) std::printf(" %08x", hash);
    }
    std::printf("\n");
    cudaFree(all);
}

int main(int argc, char**) {
    constexpr Format kHalf{16, 5}, kFloat{32, 8}, kInteger{32, 0};
    const bool each = argc > 1;
    run("f16_k16", f16_k16, kHalf, kFloat, each);
    run("f16_k8", f16_k8, kHalf, kFloat, each);
    run("f16_to_f16", f16_to_f16, kHalf, kHalf, each);
    run("bf16_k16", bf16_k16, {16, 8}, kFloat, each);
    run("tf32_k8", tf32_k8, kFloat, kFloat, each);
    run("tf32_k4", tf32_k4, kFloat, kFloat, each);
    run("e4m3_k32", e4m3_k32, {8, 4}, kFloat, each);
    run("e5m2_k32", e5m2_k32, {8, 4}, kFloat, each);
    run("s8_saturated", s8_saturated, kInteger, kInteger, each);
    run("s4_k64", s4_k64, kInteger, kInteger, each);
    run("f64_k4", f64_k4, {32, 11}, {32, 11}, each);
    run("wmma_f16", through_wmma<half, 16>, kHalf, kFloat, each);
    run("wmma_tf32", through_wmma<nvcuda::wmma::precision::tf32, 8>, kFloat, kFloat, each);
}
