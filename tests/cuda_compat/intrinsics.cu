// flags: --expt-relaxed-constexpr -w
// Every exact device function on awkward operands, one hash a line. intrinsics.txt is what an H100 prints under nvcc.
#include <cstdio>

using u64 = unsigned long long;
constexpr int kValues = 16;
constexpr int kThreads = kValues * kValues;

__constant__ unsigned words[kValues] = {0,          1,          0xffffffff, 0x80000000, 0x7fffffff, 0x7f807f80,
                                        0x80ff017f, 0x8000ffff, 0x7fff8000, 31,         32,         0x01000001,
                                        0x12345678, 0xdeadbeef, 0x00ff00fe, 0x9e3779b9};
__constant__ double reals[kValues] = {
    0.0,    -0.0,    0.5,   -2.5,     0.49999999999999994, 0.49999997, 3.5, -0.1, 1e-40, 3.1e-9,
    -7.7e9, 8388609, 1e300, INFINITY, -INFINITY,           NAN};

template <class T>
__device__ u64 bits_of(T value) {
    u64 parts[2] = {};
    memcpy(parts, &value, sizeof value);
    return parts[0] + 3 * parts[1];
}
// Which NaN comes out depends on the instructions that the compiler chose.
__device__ u64 bits_of(double value) { return value != value ? 1 : __double_as_longlong(value); }
__device__ u64 bits_of(float value) { return value != value ? 1 : __float_as_uint(value); }

__noinline__ __device__ void report(const char* name, u64 bits, int size) {
    __shared__ unsigned hash;
    if (threadIdx.x == 0) hash = size;
    __syncthreads();
    const u64 mixed = ((bits ^ bits >> 29) + threadIdx.x) * 0x9e3779b97f4a7c15;
    atomicAdd(&hash, (mixed ^ mixed >> 31) * (2 * threadIdx.x + 1) >> 16);
    __syncthreads();
    if (threadIdx.x == 0) printf("%08x %s\n", hash, name);
}

#define SHOW(...) report(#__VA_ARGS__, bits_of(__VA_ARGS__), sizeof(__VA_ARGS__));

// Between them, the threads see every pair of values.
#define OPERANDS                                                                                      \
    const int lane = threadIdx.x % 32, first = threadIdx.x % kValues, second = threadIdx.x / kValues, \
              third = (5 * first + 3 * second) % kValues;                                             \
    const unsigned u = words[first], v = words[second], w = words[third];                             \
    const int i = u, j = v, k = w;                                                                    \
    const u64 uu = u64(u) << 32 | w, vv = u64(v) << 32 | u;                                           \
    const long long ii = uu, jj = vv;                                                                 \
    const double xx = reals[first], yy = reals[second], zz = reals[third];                            \
    const float x = xx, y = yy, z = zz;

// clang-format off
__global__ void integers() {
    OPERANDS
    SHOW(__popc(u)) SHOW(__popcll(uu)) SHOW(__clz(i)) SHOW(__clzll(ii)) SHOW(__ffs(i)) SHOW(__ffsll(ii))
    SHOW(__brev(u)) SHOW(__brevll(uu)) SHOW(__byte_perm(u, v, w)) SHOW(__fns(v, lane, third - 8))
    SHOW(__mul24(i, j)) SHOW(__umul24(u, v)) SHOW(__mulhi(i, j)) SHOW(__umulhi(u, v))
    SHOW(__mul64hi(ii, jj)) SHOW(__umul64hi(uu, vv)) SHOW(__sad(i, j, w)) SHOW(__usad(u, v, w))
    SHOW(__hadd(i, j)) SHOW(__rhadd(i, j)) SHOW(__uhadd(u, v)) SHOW(__urhadd(u, v))
    SHOW(__funnelshift_l(u, v, w)) SHOW(__funnelshift_lc(u, v, w))
    SHOW(__funnelshift_r(u, v, w)) SHOW(__funnelshift_rc(u, v, w))
    SHOW(__dp4a(i, j, k)) SHOW(__dp4a(u, v, w)) SHOW(__dp4a(make_char4(i, j, k, 3), make_char4(k, i, -5, j), k))
    SHOW(__dp2a_lo(i, j, k)) SHOW(__dp2a_hi(u, v, w)) SHOW(__dp2a_hi(make_short2(i, j), make_char4(1, 2, k, j), k))
    SHOW(abs(i)) SHOW(abs(ii)) SHOW(labs(ii)) SHOW(llabs(ii)) SHOW(std::abs(long(ii))) SHOW(abs(short(i)))
    SHOW(min(i, j)) SHOW(max(i, v)) SHOW(min(u, j)) SHOW(max(ii, jj)) SHOW(min(ii, vv)) SHOW(max(size_t(uu), long(jj)))
    SHOW(umin(i, j)) SHOW(llmax(i, v)) SHOW(ullmin(uu, vv)) SHOW(max(char(i), short(j)))
}

#define BY_SIGN(sign, n)                                                                                           \
    SHOW(__vadd##sign##s##n(u, v)) SHOW(__vsub##sign##s##n(u, v)) SHOW(__vavg##sign##n(u, v))                      \
    SHOW(__vabsdiff##sign##n(u, v)) SHOW(__vsad##sign##n(u, v)) SHOW(__vmin##sign##n(u, v)) SHOW(__vmax##sign##n(u, v)) \
    COMPARE(lt##sign##n) COMPARE(le##sign##n) COMPARE(gt##sign##n) COMPARE(ge##sign##n)
#define COMPARE(how) SHOW(__vcmp##how(u, v)) SHOW(__vset##how(u, v))
#define PACKED(n)                                                                          \
    SHOW(__vabs##n(u)) SHOW(__vabsss##n(u)) SHOW(__vneg##n(u)) SHOW(__vnegss##n(u))        \
    SHOW(__vadd##n(u, v)) SHOW(__vsub##n(u, v)) SHOW(__vhaddu##n(u, v))                    \
    COMPARE(eq##n) COMPARE(ne##n) BY_SIGN(s, n) BY_SIGN(u, n)
#define THREE_WAY(op, type) SHOW(__vi##op##3_##type(u, v, w)) SHOW(__viadd##op##_##type(u, v, w))
#define EXTREMES(op)                                                                                        \
    THREE_WAY(op, s32) THREE_WAY(op, u32) THREE_WAY(op, s16x2) THREE_WAY(op, u16x2)                         \
    THREE_WAY(op, s32_relu) THREE_WAY(op, s16x2_relu) SHOW(__vi##op##_s32_relu(i, j)) SHOW(__vi##op##_s16x2_relu(u, v)) \
    SHOW(__vib##op##_s32(i, j, &low)) SHOW(low) SHOW(__vib##op##_u32(u, v, &low)) SHOW(low)                 \
    SHOW(__vib##op##_s16x2(u, v, &high, &low)) SHOW(2 * high + low)                                         \
    SHOW(__vib##op##_u16x2(u, v, &high, &low)) SHOW(2 * high + low)

__global__ void packed() {
    OPERANDS
    bool high, low;
    PACKED(2) PACKED(4) EXTREMES(min) EXTREMES(max)
}

#define ARITHMETIC(letter, mode, a, b)                                                                        \
    SHOW(__##letter##add_##mode(a, b)) SHOW(__##letter##sub_##mode(a, b)) SHOW(__##letter##mul_##mode(a, b))  \
    SHOW(__##letter##div_##mode(a, b)) SHOW(__##letter##rcp_##mode(a)) SHOW(__##letter##sqrt_##mode(a))
#define CONVERSIONS(type, mode, value) \
    SHOW(__float2##type##_##mode(x)) SHOW(__double2##type##_##mode(xx)) SHOW(__##type##2float_##mode(value))
#define ROUNDED(mode)                                                                                          \
    ARITHMETIC(f, mode, x, y) ARITHMETIC(d, mode, xx, yy) SHOW(__fmaf_##mode(x, y, z)) SHOW(__fma_##mode(xx, yy, zz)) \
    CONVERSIONS(int, mode, i) CONVERSIONS(uint, mode, u) CONVERSIONS(ll, mode, ii) CONVERSIONS(ull, mode, uu)  \
    SHOW(__ll2double_##mode(ii)) SHOW(__ull2double_##mode(uu)) SHOW(__double2float_##mode(xx))

__global__ void rounded() {
    OPERANDS
    ROUNDED(rn) ROUNDED(rz) ROUNDED(ru) ROUNDED(rd)
    SHOW(__int2double_rn(i)) SHOW(__uint2double_rn(u)) SHOW(__frsqrt_rn(x)) SHOW(__saturatef(x))
    SHOW(__int_as_float(i)) SHOW(__longlong_as_double(ii)) SHOW(__hiloint2double(i, j))
    SHOW(__double2hiint(xx)) SHOW(__double2loint(xx))
}

#define EXACT(x, y, z, whole)                                                                                  \
    SHOW(fabs(x)) SHOW(floor(x)) SHOW(ceil(x)) SHOW(trunc(x)) SHOW(rint(x)) SHOW(nearbyint(x)) SHOW(round(x))  \
    SHOW(sqrt(x)) SHOW(fma(x, y, z)) SHOW(fmin(x, y)) SHOW(fmax(x, y)) SHOW(min(x, y)) SHOW(copysign(x, y))    \
    SHOW(fdim(x, y)) SHOW(fmod(x, y)) SHOW(remainder(x, y)) SHOW(nextafter(x, y)) SHOW(logb(x)) SHOW(ilogb(x)) \
    SHOW(lrint(x)) SHOW(llrint(x)) SHOW(lround(x)) SHOW(llround(x))                                            \
    SHOW(ldexp(x, j)) SHOW(scalbn(x, 20 * second - 150)) SHOW(scalbln(x, jj))                                  \
    SHOW(frexp(x, &part)) SHOW(part) SHOW(modf(x, &whole)) SHOW(whole)                                         \
    SHOW(remquo(x, y, &part)) SHOW(isfinite(x) && fabs(y) > 0 ? part % 8 : 0)                                  \
    SHOW(bool(isnan(x))) SHOW(bool(isinf(x))) SHOW(bool(isfinite(x))) SHOW(bool(signbit(y == y ? y : 0)))

__global__ void exact_maths() {
    OPERANDS
    int part;
    float whole;
    double wide_whole;
    EXACT(x, y, z, whole) EXACT(xx, yy, zz, wide_whole)
    SHOW(max(x, yy)) SHOW(std::abs(x)) SHOW(abs(xx)) SHOW(std::floor(i)) SHOW(sqrt(u)) SHOW(fmax(x, 1)) SHOW(fmod(i, 2.5f))
}

#define SHUFFLES(value)                                                                             \
    SHOW(__shfl_sync(~0u, value, third + 13)) SHOW(__shfl_sync(~0u, value, third, 4))               \
    SHOW(__shfl_up_sync(~0u, value, 3)) SHOW(__shfl_up_sync(~0u, value, 3, 8))                      \
    SHOW(__shfl_down_sync(~0u, value, 5)) SHOW(__shfl_down_sync(~0u, value, 5, 16))                 \
    SHOW(__shfl_xor_sync(~0u, value, 17)) SHOW(__shfl_xor_sync(~0u, value, 9, 8))                   \
    SHOW(__match_any_sync(~0u, value))

__global__ void warps() {
    OPERANDS
    int same;
    SHUFFLES(k) SHUFFLES(z) SHUFFLES(uu) SHUFFLES(zz)
    SHOW(__shfl_sync(~0u, short(i), 3)) SHOW(__shfl_sync(~0u, long(ii), 3)) SHOW(__shfl_sync(~0u, size_t(uu), 3))
    SHOW(__match_all_sync(~0u, second < 8 ? 1 : i, &same)) SHOW(same)
    SHOW(__all_sync(~0u, v)) SHOW(__any_sync(~0u, v & 64)) SHOW(__uni_sync(~0u, v & 2)) SHOW(__ballot_sync(~0u, w & 4))
    SHOW(__reduce_add_sync(~0u, k)) SHOW(__reduce_min_sync(~0u, k)) SHOW(__reduce_max_sync(~0u, k))
    SHOW(__reduce_add_sync(~0u, v)) SHOW(__reduce_min_sync(~0u, v)) SHOW(__reduce_max_sync(~0u, v))
    SHOW(__reduce_and_sync(~0u, v)) SHOW(__reduce_or_sync(~0u, v)) SHOW(__reduce_xor_sync(~0u, w + lane))
    SHOW(__syncthreads_count(u & 2)) SHOW(__syncthreads_and(u)) SHOW(__syncthreads_or(u & 2))
    SHOW((__syncwarp(), __activemask()))
}

__device__ uint4 cells[kThreads];

/// Both what an atomic function returned and what it left, on this thread's own cell.
#define ATOMIC(function, start, ...) {                                     \
    auto* cell = reinterpret_cast<std::decay_t<decltype(start)>*>(&cells[threadIdx.x]); \
    *cell = start;                                                         \
    const u64 old = bits_of(function(cell, __VA_ARGS__));                  \
    __threadfence();                                                       \
    report(#function " " #start, 7 * old + bits_of(*cell), sizeof *cell);  \
}
#define ON_WORDS(function) ATOMIC(function, i, j) ATOMIC(function, u, v) ATOMIC(function, uu, vv)
#define ON_INTEGERS(function) ON_WORDS(function) ATOMIC(function, ii, jj)
#define ATOMICS(scope)                                                                                     \
    ON_WORDS(atomicAdd##scope) ATOMIC(atomicAdd##scope, x, y) ATOMIC(atomicAdd##scope, xx, yy)             \
    ATOMIC(atomicAdd##scope, make_float2(i, j), make_float2(1, k))                                         \
    ATOMIC(atomicAdd##scope, make_float4(i, j, 2, k), make_float4(1, k, j, i))                             \
    ATOMIC(atomicSub##scope, i, j) ATOMIC(atomicSub##scope, u, v)                                          \
    ATOMIC(atomicInc##scope, u, v) ATOMIC(atomicDec##scope, u, v)                                          \
    ON_WORDS(atomicExch##scope) ATOMIC(atomicExch##scope, x, y)                                            \
    ON_INTEGERS(atomicMin##scope) ON_INTEGERS(atomicMax##scope)                                            \
    ON_INTEGERS(atomicAnd##scope) ON_INTEGERS(atomicOr##scope) ON_INTEGERS(atomicXor##scope)               \
    ATOMIC(atomicCAS##scope, i, j, k) ATOMIC(atomicCAS##scope, u, v, w) ATOMIC(atomicCAS##scope, uu, uu + (v & 1), vv)

__global__ void atomics() {
    OPERANDS
    ATOMICS() ATOMICS(_block) ATOMICS(_system)
    ATOMIC(atomicCAS, (unsigned short)u, (unsigned short)v, (unsigned short)w)
}

__device__ uint4 copies[kThreads];

#define COPY(load, store, T)                                                                                  \
    copies[threadIdx.x] = {};                                                                                 \
    store(reinterpret_cast<T*>(&copies[threadIdx.x]), load(reinterpret_cast<const T*>(&cells[threadIdx.x]))); \
    __threadfence();                                                                                          \
    report(#load " " #store " " #T, bits_of(copies[threadIdx.x]), sizeof(T));

__global__ void fill_cells() {
    OPERANDS
    cells[threadIdx.x] = make_uint4(u, v, w, threadIdx.x);
}

__global__ void memory() {
    COPY(__ldg, __stcg, char) COPY(__ldg, __stcs, uchar2) COPY(__ldg, __stwb, char4) COPY(__ldg, __stwt, short)
    COPY(__ldca, __stcg, ushort4) COPY(__ldcg, __stcg, int) COPY(__ldcs, __stcg, uint2) COPY(__ldlu, __stcg, int4)
    COPY(__ldcv, __stcg, long) COPY(__ldg, __stcg, ulonglong2) COPY(__ldg, __stcg, float) COPY(__ldg, __stcg, float4)
    COPY(__ldg, __stcg, double) COPY(__ldg, __stcg, double2)
    SHOW(int(__ldg(reinterpret_cast<const signed char*>(&cells[threadIdx.x]))))

    __shared__ int shared;
    int local = 0;
    const void* const pointers[] = {cells, &shared, &local, words};
    const void* const pointer = pointers[threadIdx.x % 4];
    SHOW(__isGlobal(pointers[threadIdx.x % 3])) SHOW(__isShared(pointer)) SHOW(__isLocal(pointer)) SHOW(__isConstant(pointer))
    SHOW(__cvta_shared_to_generic(__cvta_generic_to_shared(&shared)) == &shared)
    SHOW(__cvta_global_to_generic(__cvta_generic_to_global(cells)) == cells)
}
// clang-format on

int main() {
    for (auto* kernel : {integers, packed, rounded, exact_maths, warps, atomics, fill_cells, memory}) {
        kernel<<<1, kThreads>>>();
        if (const cudaError_t error = cudaDeviceSynchronize()) printf("%s\n", cudaGetErrorName(error));
    }
}
