// A 16-bit floating-point type and its pair. cuda_fp16.h and cuda_bf16.h each include this with their own names.

#define __SIMT_FORMAT __simt::SmallFloat<__SIMT_FRACTION_BITS>
#define __SIMT_MEMBER __host__ __device__ __SIMT_INLINE

struct __align__(2) __SIMT_RAW { unsigned short x; };
struct __align__(4) __SIMT_RAW2 { unsigned short x, y; };

struct __align__(2) __SIMT_T {
    unsigned short __x;

    __SIMT_T() = default;
    __SIMT_MEMBER constexpr __SIMT_T(__SIMT_RAW raw) : __x(raw.x) {}
    __SIMT_MEMBER __SIMT_T(float value) {
#ifdef __CUDA_ARCH__
        asm("cvt.rn." __SIMT_PTX ".f32 %0, %1;" : "=h"(__x) : "f"(value));
#else
        __x = __SIMT_FORMAT::encode(value, __simt::Round::rn);
#endif
    }
    template <class Number, typename std::enable_if<std::is_arithmetic<Number>::value, int>::type = 0>
    __SIMT_MEMBER __SIMT_T(Number value) : __x(__SIMT_FORMAT::encode(static_cast<double>(value), __simt::Round::rn)) {}

    __SIMT_MEMBER operator __SIMT_RAW() const { return {__x}; }
    __SIMT_MEMBER operator float() const {
#if defined(__CUDA_ARCH__) && __SIMT_FRACTION_BITS == 7
        return __builtin_bit_cast(float, static_cast<unsigned>(__x) << 16);
#elif defined(__CUDA_ARCH__)
        float value;
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(__x));
        return value;
#else
        return __SIMT_FORMAT::decode(__x);
#endif
    }
};

struct __align__(4) __SIMT_T2 {
    __SIMT_T x, y;

    __SIMT_T2() = default;
    __SIMT_MEMBER constexpr __SIMT_T2(__SIMT_T low, __SIMT_T high) : x(low), y(high) {}
    __SIMT_MEMBER constexpr __SIMT_T2(__SIMT_RAW2 raw) : x(__SIMT_RAW{raw.x}), y(__SIMT_RAW{raw.y}) {}
    __SIMT_MEMBER operator __SIMT_RAW2() const { return {x.__x, y.__x}; }
};

// Conversions

__SIMT_HOST_DEVICE __SIMT_T __SIMT_NAME(__float2, )(float a) { return a; }
__SIMT_HOST_DEVICE __SIMT_T __SIMT_NAME(__double2, )(double a) { return a; }
__SIMT_HOST_DEVICE float __SIMT_NAME(__, 2float)(__SIMT_T a) { return a; }
__SIMT_HOST_DEVICE __SIMT_T __SIMT_NAME(__ushort_as_, )(unsigned short a) { return __SIMT_RAW{a}; }
__SIMT_HOST_DEVICE __SIMT_T __SIMT_NAME(__short_as_, )(short a) { return __SIMT_RAW{static_cast<unsigned short>(a)}; }
__SIMT_HOST_DEVICE unsigned short __SIMT_NAME(__, _as_ushort)(__SIMT_T a) { return a.__x; }
__SIMT_HOST_DEVICE short __SIMT_NAME(__, _as_short)(__SIMT_T a) { return static_cast<short>(a.__x); }

#define __SIMT_FROM(name, Number, mode) \
    __SIMT_HOST_DEVICE __SIMT_T __SIMT_NAME(__##name##2, _##mode)(Number a) { return __SIMT_RAW{__SIMT_FORMAT::encode(a, __simt::Round::mode)}; }
#define __SIMT_TO(name, Number, mode, round, least, most)                         \
    __SIMT_HOST_DEVICE Number __SIMT_NAME(__, 2##name##_##mode)(__SIMT_T a) {     \
        const double whole = __builtin_##round(static_cast<float>(a));            \
        return whole != whole ? 0 : whole <= (least) ? (least) : whole >= (most) ? (most) : static_cast<Number>(whole); \
    }
#define __SIMT_CONVERSIONS(mode, round)                                                                       \
    __SIMT_FROM(float, float, mode) __SIMT_FROM(int, int, mode) __SIMT_FROM(uint, unsigned, mode)             \
    __SIMT_FROM(short, short, mode) __SIMT_FROM(ushort, unsigned short, mode)                                 \
    __SIMT_TO(int, int, mode, round, INT_MIN, INT_MAX) __SIMT_TO(uint, unsigned, mode, round, 0U, UINT_MAX)   \
    __SIMT_TO(short, short, mode, round, SHRT_MIN, SHRT_MAX) __SIMT_TO(ushort, unsigned short, mode, round, 0, USHRT_MAX)
__SIMT_CONVERSIONS(rn, rint)
__SIMT_CONVERSIONS(rz, trunc)
__SIMT_CONVERSIONS(rd, floor)
__SIMT_CONVERSIONS(ru, ceil)

__SIMT_HOST_DEVICE __SIMT_T2 __SIMT_NAME(make_, 2)(__SIMT_T low, __SIMT_T high) { return {low, high}; }
__SIMT_HOST_DEVICE __SIMT_T2 __SIMT_NAME(__halves2, 2)(__SIMT_T low, __SIMT_T high) { return {low, high}; }
__SIMT_HOST_DEVICE __SIMT_T2 __SIMT_NAME(__floats2, 2_rn)(float low, float high) { return {low, high}; }
__SIMT_HOST_DEVICE __SIMT_T2 __SIMT_NAME(__float2, 2_rn)(float a) { return {a, a}; }
__SIMT_HOST_DEVICE __SIMT_T2 __SIMT_NAME(__float22, 2_rn)(float2 a) { return {a.x, a.y}; }
__SIMT_HOST_DEVICE float2 __SIMT_NAME(__, 22float2)(__SIMT_T2 a) { return {a.x, a.y}; }
__SIMT_HOST_DEVICE __SIMT_T __SIMT_NAME(__low2, )(__SIMT_T2 a) { return a.x; }
__SIMT_HOST_DEVICE __SIMT_T __SIMT_NAME(__high2, )(__SIMT_T2 a) { return a.y; }
__SIMT_HOST_DEVICE __SIMT_T2 __SIMT_NAME(__low2, 2)(__SIMT_T2 a) { return {a.x, a.x}; }
__SIMT_HOST_DEVICE __SIMT_T2 __SIMT_NAME(__high2, 2)(__SIMT_T2 a) { return {a.y, a.y}; }
__SIMT_HOST_DEVICE __SIMT_T2 __SIMT_NAME(__lows2, 2)(__SIMT_T2 a, __SIMT_T2 b) { return {a.x, b.x}; }
__SIMT_HOST_DEVICE __SIMT_T2 __SIMT_NAME(__highs2, 2)(__SIMT_T2 a, __SIMT_T2 b) { return {a.y, b.y}; }
__SIMT_HOST_DEVICE float __low2float(__SIMT_T2 a) { return a.x; }
__SIMT_HOST_DEVICE float __high2float(__SIMT_T2 a) { return a.y; }
__SIMT_HOST_DEVICE __SIMT_T2 __lowhigh2highlow(__SIMT_T2 a) { return {a.y, a.x}; }
#if __SIMT_FRACTION_BITS == 7
__SIMT_HOST_DEVICE __SIMT_T2 __bfloat162bfloat162(__SIMT_T a) { return {a, a}; }
#else
__SIMT_HOST_DEVICE __SIMT_T2 __half2half2(__SIMT_T a) { return {a, a}; }
#endif

// Arithmetic. A float has enough digits that computing in float and rounding again causes no double-rounding error.

#define __SIMT_IN_FLOAT(name, pair_name, expression)                                                     \
    __SIMT_HOST_DEVICE __SIMT_T name(__SIMT_T left, __SIMT_T right) {                                    \
        const float a = left, b = right;                                                                 \
        return expression;                                                                               \
    }                                                                                                    \
    __SIMT_HOST_DEVICE __SIMT_T2 pair_name(__SIMT_T2 a, __SIMT_T2 b) { return {name(a.x, b.x), name(a.y, b.y)}; }
#ifdef __CUDA_ARCH__
#define __SIMT_WORD(pair) __builtin_bit_cast(unsigned, pair)
#define __SIMT_BINARY(name, pair_name, opcode, expression)                                                    \
    __SIMT_HOST_DEVICE __SIMT_T name(__SIMT_T a, __SIMT_T b) {                                                \
        asm(opcode "." __SIMT_PTX " %0, %1, %2;" : "=h"(a.__x) : "h"(a.__x), "h"(b.__x));                     \
        return a;                                                                                             \
    }                                                                                                         \
    __SIMT_HOST_DEVICE __SIMT_T2 pair_name(__SIMT_T2 a, __SIMT_T2 b) {                                        \
        unsigned word;                                                                                        \
        asm(opcode "." __SIMT_PTX "x2 %0, %1, %2;" : "=r"(word) : "r"(__SIMT_WORD(a)), "r"(__SIMT_WORD(b)));  \
        return __builtin_bit_cast(__SIMT_T2, word);                                                           \
    }
#else
#define __SIMT_BINARY(name, pair_name, opcode, expression) __SIMT_IN_FLOAT(name, pair_name, expression)
#endif

__SIMT_BINARY(__hadd, __hadd2, "add.rn", a + b)
__SIMT_BINARY(__hsub, __hsub2, "sub.rn", a - b)
__SIMT_BINARY(__hmul, __hmul2, "mul.rn", a * b)
__SIMT_BINARY(__hadd_rn, __hadd2_rn, "add.rn", a + b)
__SIMT_BINARY(__hsub_rn, __hsub2_rn, "sub.rn", a - b)
__SIMT_BINARY(__hmul_rn, __hmul2_rn, "mul.rn", a * b)
__SIMT_BINARY(__hmin, __hmin2, "min", __builtin_fminf(a, b))
__SIMT_BINARY(__hmax, __hmax2, "max", __builtin_fmaxf(a, b))
__SIMT_IN_FLOAT(__hdiv, __h2div, a / b)

__SIMT_HOST_DEVICE __SIMT_T __hneg(__SIMT_T a) { return __SIMT_RAW{static_cast<unsigned short>(a.__x ^ 0x8000)}; }
__SIMT_HOST_DEVICE __SIMT_T __habs(__SIMT_T a) { return __SIMT_RAW{static_cast<unsigned short>(a.__x & 0x7fff)}; }
__SIMT_HOST_DEVICE __SIMT_T2 __hneg2(__SIMT_T2 a) { return {__hneg(a.x), __hneg(a.y)}; }
__SIMT_HOST_DEVICE __SIMT_T2 __habs2(__SIMT_T2 a) { return {__habs(a.x), __habs(a.y)}; }
__SIMT_HOST_DEVICE bool __hisnan(__SIMT_T a) { return (a.__x & 0x7fffU) > __SIMT_FORMAT::kInfinity; }
__SIMT_HOST_DEVICE int __hisinf(__SIMT_T a) { return (a.__x & 0x7fffU) != __SIMT_FORMAT::kInfinity ? 0 : a.__x >> 15 != 0 ? -1 : 1; }

#define __SIMT_OPERATOR(Type, symbol, name)                                       \
    __SIMT_HOST_DEVICE Type operator symbol(Type a, Type b) { return name(a, b); } \
    __SIMT_HOST_DEVICE Type& operator symbol##=(Type& a, Type b) { return a = name(a, b); }
__SIMT_OPERATOR(__SIMT_T, +, __hadd)
__SIMT_OPERATOR(__SIMT_T, -, __hsub)
__SIMT_OPERATOR(__SIMT_T, *, __hmul)
__SIMT_OPERATOR(__SIMT_T, /, __hdiv)
__SIMT_OPERATOR(__SIMT_T2, +, __hadd2)
__SIMT_OPERATOR(__SIMT_T2, -, __hsub2)
__SIMT_OPERATOR(__SIMT_T2, *, __hmul2)
__SIMT_OPERATOR(__SIMT_T2, /, __h2div)
__SIMT_HOST_DEVICE __SIMT_T operator-(__SIMT_T a) { return __hneg(a); }
__SIMT_HOST_DEVICE __SIMT_T2 operator-(__SIMT_T2 a) { return __hneg2(a); }

// The named comparisons are all false for a NaN.
#define __SIMT_COMPARISON(symbol, name)                                                                                       \
    __SIMT_HOST_DEVICE bool operator symbol(__SIMT_T a, __SIMT_T b) { return static_cast<float>(a) symbol static_cast<float>(b); } \
    __SIMT_HOST_DEVICE bool __h##name(__SIMT_T a, __SIMT_T b) { return a symbol b && !__hisnan(a) && !__hisnan(b); }          \
    __SIMT_HOST_DEVICE bool __hb##name##2(__SIMT_T2 a, __SIMT_T2 b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }    \
    __SIMT_HOST_DEVICE __SIMT_T2 __h##name##2(__SIMT_T2 a, __SIMT_T2 b) { return {__h##name(a.x, b.x) ? 1.0F : 0.0F, __h##name(a.y, b.y) ? 1.0F : 0.0F}; }
__SIMT_COMPARISON(==, eq)
__SIMT_COMPARISON(!=, ne)
__SIMT_COMPARISON(<, lt)
__SIMT_COMPARISON(<=, le)
__SIMT_COMPARISON(>, gt)
__SIMT_COMPARISON(>=, ge)

#ifdef __CUDACC__

__SIMT_DEVICE __SIMT_T __hfma(__SIMT_T a, __SIMT_T b, __SIMT_T c) {
    asm("fma.rn." __SIMT_PTX " %0, %1, %2, %3;" : "=h"(a.__x) : "h"(a.__x), "h"(b.__x), "h"(c.__x));
    return a;
}

__SIMT_DEVICE __SIMT_T2 __hfma2(__SIMT_T2 a, __SIMT_T2 b, __SIMT_T2 c) {
    unsigned word;
    asm("fma.rn." __SIMT_PTX "x2 %0, %1, %2, %3;" : "=r"(word)
        : "r"(__builtin_bit_cast(unsigned, a)), "r"(__builtin_bit_cast(unsigned, b)), "r"(__builtin_bit_cast(unsigned, c)));
    return __builtin_bit_cast(__SIMT_T2, word);
}

#define __SIMT_FUNCTION(name, function)                                                   \
    __SIMT_DEVICE __SIMT_T h##name(__SIMT_T a) { return function(static_cast<float>(a)); } \
    __SIMT_DEVICE __SIMT_T2 h2##name(__SIMT_T2 a) { return {h##name(a.x), h##name(a.y)}; }
__SIMT_FUNCTION(sqrt, sqrtf) __SIMT_FUNCTION(rsqrt, rsqrtf) __SIMT_FUNCTION(rcp, __frcp_rn)
__SIMT_FUNCTION(exp, expf) __SIMT_FUNCTION(exp2, exp2f) __SIMT_FUNCTION(exp10, exp10f)
__SIMT_FUNCTION(log, logf) __SIMT_FUNCTION(log2, log2f) __SIMT_FUNCTION(log10, log10f)
__SIMT_FUNCTION(sin, sinf) __SIMT_FUNCTION(cos, cosf) __SIMT_FUNCTION(tanh, tanhf)
__SIMT_FUNCTION(floor, floorf) __SIMT_FUNCTION(ceil, ceilf) __SIMT_FUNCTION(trunc, truncf) __SIMT_FUNCTION(rint, rintf)

#define __SIMT_OF_BITS(Type, Bits, reg, suffix)                                                                       \
    __SIMT_DEVICE Type atomicAdd(Type* address, Type value) {                                                         \
        Bits old;                                                                                                     \
        asm volatile("atom.add.noftz." __SIMT_PTX suffix " %0, [%1], %2;" : "=" reg(old) : "l"(address), reg(__builtin_bit_cast(Bits, value)) : "memory"); \
        return __builtin_bit_cast(Type, old);                                                                         \
    }                                                                                                                 \
    __SIMT_DEVICE Type __ldg(const Type* address) { return __builtin_bit_cast(Type, __ldg(reinterpret_cast<const Bits*>(address))); } \
    __SIMT_SHUFFLE(__shfl_sync, Type, Bits, int) __SIMT_SHUFFLE(__shfl_xor_sync, Type, Bits, int)                               \
    __SIMT_SHUFFLE(__shfl_up_sync, Type, Bits, unsigned) __SIMT_SHUFFLE(__shfl_down_sync, Type, Bits, unsigned)
#define __SIMT_SHUFFLE(name, Type, Bits, Lane)                                             \
    __SIMT_DEVICE Type name(unsigned mask, Type value, Lane lane, int width = 32) {        \
        return __builtin_bit_cast(Type, static_cast<Bits>(name(mask, unsigned{__builtin_bit_cast(Bits, value)}, lane, width))); \
    }
__SIMT_OF_BITS(__SIMT_T, unsigned short, "h", "")
__SIMT_OF_BITS(__SIMT_T2, unsigned, "r", "x2")

#endif

#undef __SIMT_T
#undef __SIMT_T2
#undef __SIMT_RAW
#undef __SIMT_RAW2
#undef __SIMT_NAME
#undef __SIMT_PTX
#undef __SIMT_FRACTION_BITS
#undef __SIMT_FORMAT
#undef __SIMT_MEMBER
#undef __SIMT_FROM
#undef __SIMT_TO
#undef __SIMT_CONVERSIONS
#undef __SIMT_IN_FLOAT
#undef __SIMT_WORD
#undef __SIMT_BINARY
#undef __SIMT_OPERATOR
#undef __SIMT_COMPARISON
#undef __SIMT_FUNCTION
#undef __SIMT_OF_BITS
#undef __SIMT_SHUFFLE
