// Device maths, under its C names and as overloads in namespace std.
//
// Functions that take an instruction or two are defined here. The rest call `__nv_sinf` and the like, which are the
// names in NVIDIA's libdevice. The simulator implements those.
//
// This must come before <cmath>: clang makes a constexpr function of the standard library __host__ __device__ unless a
// __device__ overload is declared already, and the library's std::sin(float) would call a sinf that the device lacks.
#pragma once

#include "float_intrinsics.h"
#include "min_max.h"

// For each function signature, its parameter list and the matching argument list.
// clang-format off
#define __SIMT_X(T)    (T x)
#define __SIMT_XY(T)   (T x, T y)
#define __SIMT_XYZ(T)  (T x, T y, T z)
#define __SIMT_XYZW(T) (T x, T y, T z, T w)
#define __SIMT_NX(T)   (int n, T x)
#define __SIMT_XN(T)   (T x, int n)
#define __SIMT_X_ARGUMENTS    (x)
#define __SIMT_XY_ARGUMENTS   (x, y)
#define __SIMT_XYZ_ARGUMENTS  (x, y, z)
#define __SIMT_XYZW_ARGUMENTS (x, y, z, w)
#define __SIMT_NX_ARGUMENTS   (n, x)
#define __SIMT_XN_ARGUMENTS   (x, n)
// clang-format on

/// Defines `name` for one type as a call of `target`.
#define __SIMT_FORWARD(T, name, shape, target) \
    __SIMT_DEVICE T name __SIMT_##shape(T) { return target __SIMT_##shape##_ARGUMENTS; }
/// Each function comes as `sinf(float)`, `sin(float)` and `sin(double)`.
#define __SIMT_FUNCTION(name, shape, single, twice) \
    __SIMT_FORWARD(float, name##f, shape, single)   \
    __SIMT_FORWARD(float, name, shape, single)      \
    __SIMT_FORWARD(double, name, shape, twice)

#define __SIMT_BUILTIN(name, shape) __SIMT_FUNCTION(name, shape, __builtin_##name##f, __builtin_##name)

#define __SIMT_DECLARE(T, name, shape) extern "C" __device__ __attribute__((const)) T name __SIMT_##shape(T);
#define __SIMT_LIBRARY_WITHOUT_OVERLOAD(name, shape)      \
    __SIMT_DECLARE(float, __nv_##name##f, shape)          \
    __SIMT_DECLARE(double, __nv_##name, shape)            \
    __SIMT_FORWARD(float, name##f, shape, __nv_##name##f) \
    __SIMT_FORWARD(double, name, shape, __nv_##name)
#define __SIMT_LIBRARY(name, shape)              \
    __SIMT_LIBRARY_WITHOUT_OVERLOAD(name, shape) \
    __SIMT_FORWARD(float, name, shape, name##f)

// The functions that --use_fast_math replaces.
#ifdef __CUDA_FAST_MATH__
#define __SIMT_LIBRARY_OR_FAST(name, shape, fast) \
    __SIMT_DECLARE(double, __nv_##name, shape)    \
    __SIMT_FUNCTION(name, shape, fast, __nv_##name)
#else
#define __SIMT_LIBRARY_OR_FAST(name, shape, fast) __SIMT_LIBRARY(name, shape)
#endif

__SIMT_BUILTIN(fabs, X)
__SIMT_BUILTIN(floor, X)
__SIMT_BUILTIN(ceil, X)
__SIMT_BUILTIN(trunc, X)
__SIMT_BUILTIN(rint, X)
__SIMT_BUILTIN(nearbyint, X)
__SIMT_BUILTIN(sqrt, X)
__SIMT_BUILTIN(fmin, XY)
__SIMT_BUILTIN(fmax, XY)
__SIMT_BUILTIN(copysign, XY)
__SIMT_BUILTIN(fma, XYZ)

__SIMT_LIBRARY_OR_FAST(sin, X, __sinf)
__SIMT_LIBRARY_OR_FAST(cos, X, __cosf)
__SIMT_LIBRARY_OR_FAST(tan, X, __tanf)
__SIMT_LIBRARY_OR_FAST(tanh, X, __tanhf)
__SIMT_LIBRARY_OR_FAST(exp, X, __expf)
__SIMT_LIBRARY_OR_FAST(exp2, X, simt_compat::approximate_exp2)
__SIMT_LIBRARY_OR_FAST(exp10, X, __exp10f)
__SIMT_LIBRARY_OR_FAST(log, X, __logf)
__SIMT_LIBRARY_OR_FAST(log2, X, __log2f)
__SIMT_LIBRARY_OR_FAST(log10, X, __log10f)
__SIMT_LIBRARY_OR_FAST(pow, XY, __powf)

__SIMT_LIBRARY(asin, X)
__SIMT_LIBRARY(acos, X)
__SIMT_LIBRARY(atan, X)
__SIMT_LIBRARY(atan2, XY)
__SIMT_LIBRARY(sinpi, X)
__SIMT_LIBRARY(cospi, X)
__SIMT_LIBRARY(sinh, X)
__SIMT_LIBRARY(cosh, X)
__SIMT_LIBRARY(asinh, X)
__SIMT_LIBRARY(acosh, X)
__SIMT_LIBRARY(atanh, X)
__SIMT_LIBRARY(expm1, X)
__SIMT_LIBRARY(log1p, X)
__SIMT_LIBRARY(logb, X)
__SIMT_LIBRARY(cbrt, X)
__SIMT_LIBRARY(rcbrt, X)
__SIMT_LIBRARY(hypot, XY)
__SIMT_LIBRARY_WITHOUT_OVERLOAD(rhypot, XY)
__SIMT_LIBRARY_WITHOUT_OVERLOAD(norm3d, XYZ)
__SIMT_LIBRARY_WITHOUT_OVERLOAD(rnorm3d, XYZ)
__SIMT_LIBRARY_WITHOUT_OVERLOAD(norm4d, XYZW)
__SIMT_LIBRARY_WITHOUT_OVERLOAD(rnorm4d, XYZW)
__SIMT_LIBRARY(erf, X)
__SIMT_LIBRARY(erfc, X)
__SIMT_LIBRARY(erfcx, X)
__SIMT_LIBRARY(erfinv, X)
__SIMT_LIBRARY(erfcinv, X)
__SIMT_LIBRARY(normcdf, X)
__SIMT_LIBRARY(normcdfinv, X)
__SIMT_LIBRARY(lgamma, X)
__SIMT_LIBRARY(tgamma, X)
__SIMT_LIBRARY(j0, X)
__SIMT_LIBRARY(j1, X)
__SIMT_LIBRARY(jn, NX)
__SIMT_LIBRARY(y0, X)
__SIMT_LIBRARY(y1, X)
__SIMT_LIBRARY(yn, NX)
__SIMT_LIBRARY(cyl_bessel_i0, X)
__SIMT_LIBRARY(cyl_bessel_i1, X)
__SIMT_LIBRARY(fmod, XY)
__SIMT_LIBRARY(remainder, XY)
__SIMT_LIBRARY(nextafter, XY)
__SIMT_LIBRARY(ldexp, XN)
__SIMT_FUNCTION(scalbn, XN, ldexp, ldexp)

// The addend is the largest number below a half. The sum then rounds up to the next integer for a tie, but not for
// anything below a tie.
__SIMT_DEVICE float round(float x) { return trunc(__fadd_rn(x, copysign(0.49999997f, x))); }
__SIMT_DEVICE double round(double x) { return trunc(__dadd_rn(x, copysign(0.49999999999999994, x))); }
__SIMT_FORWARD(float, roundf, X, round)

__SIMT_DEVICE double rsqrt(double x) { return __drcp_rn(sqrt(x)); }
__SIMT_FORWARD(float, rsqrt, X, rsqrtf)

/// The functions that are built from others, for type T and with the suffix f or none.
#define __SIMT_COMPOSED(T, f)                                                                                  \
    __SIMT_DEVICE long long llrint##f(T x) { return __##T##2ll_rn(x); }                                        \
    __SIMT_DEVICE long lrint##f(T x) { return __##T##2ll_rn(x); }                                              \
    __SIMT_DEVICE long long llround##f(T x) { return __##T##2ll_rz(round(x)); }                                \
    __SIMT_DEVICE long lround##f(T x) { return __##T##2ll_rz(round(x)); }                                      \
    __SIMT_DEVICE int ilogb##f(T x) { return x != x ? -__INT_MAX__ - 1 : __##T##2int_rz(logb(x)); }            \
    __SIMT_DEVICE T fdim##f(T x, T y) { return x <= y ? 0 : x - y; }                                           \
    __SIMT_DEVICE T scalbln##f(T x, long n) { return ldexp(x, static_cast<int>(max(-9999L, min(n, 9999L)))); } \
    __SIMT_DEVICE void sincos##f(T x, T* sine, T* cosine) {                                                    \
        *sine = sin(x);                                                                                        \
        *cosine = cos(x);                                                                                      \
    }                                                                                                          \
    __SIMT_DEVICE void sincospi##f(T x, T* sine, T* cosine) {                                                  \
        *sine = sinpi(x);                                                                                      \
        *cosine = cospi(x);                                                                                    \
    }                                                                                                          \
    __SIMT_DEVICE T frexp##f(T x, int* exponent) {                                                             \
        *exponent = x == 0 || !__builtin_isfinite(x) ? 0 : ilogb##f(x) + 1;                                    \
        return ldexp(x, -*exponent);                                                                           \
    }                                                                                                          \
    __SIMT_DEVICE T modf##f(T x, T* whole) {                                                                   \
        *whole = trunc(x);                                                                                     \
        return copysign(__builtin_isinf(x) ? 0 : x - *whole, x);                                               \
    }                                                                                                          \
    __SIMT_DEVICE T remquo##f(T x, T y, int* quotient) {                                                       \
        /* Only three bits of the quotient are asked for, so multiples of 8y can go first. */                  \
        const T divisor = fabs(y), rest = fmod(fabs(x), 8 * divisor);                                          \
        const int bits = __##T##2int_rn(rest / divisor - remainder(rest, divisor) / divisor) & 7;              \
        *quotient = (x < 0) != (y < 0) ? -bits : bits;                                                         \
        return remainder(x, y);                                                                                \
    }

__SIMT_COMPOSED(float, f)
__SIMT_COMPOSED(float, )
__SIMT_COMPOSED(double, )

#define __SIMT_NORMS(T, f)                                                                      \
    __SIMT_DEVICE T norm##f(int count, const T* values) {                                       \
        double length = 0;                                                                      \
        for (int i = 0; i < count; ++i) length = hypot(length, static_cast<double>(values[i])); \
        return static_cast<T>(length);                                                          \
    }                                                                                           \
    __SIMT_DEVICE T rnorm##f(int count, const T* values) { return 1 / norm##f(count, values); }

__SIMT_NORMS(float, f)
__SIMT_NORMS(double, )

#define __SIMT_CLASSIFY(name, builtin)                        \
    __SIMT_DEVICE int name##f(float x) { return builtin(x); } \
    __SIMT_DEVICE int name(double x) { return builtin(x); }

__SIMT_CLASSIFY(__isnan, __builtin_isnan)
__SIMT_CLASSIFY(__isinf, __builtin_isinf)
__SIMT_CLASSIFY(__finite, __builtin_isfinite)
__SIMT_CLASSIFY(__signbit, __builtin_signbit)

__SIMT_DEVICE float nanf(const char*) { return __builtin_nanf(""); }
__SIMT_DEVICE double nan(const char*) { return __builtin_nan(""); }
__SIMT_DEVICE float fdividef(float x, float y) { return x / y; }
__SIMT_DEVICE double fdivide(double x, double y) { return x / y; }

// Integer abs is written in PTX, because clang's builtin is undefined for the most negative number. A GPU returns that
// number unchanged.
__SIMT_INSTRUCTION_1(int, "r", abs, "abs.s32", int, "r")
__SIMT_INSTRUCTION_1(long, "l", abs, "abs.s64", long, "l")
__SIMT_INSTRUCTION_1(long long, "l", abs, "abs.s64", long long, "l")
__SIMT_FORWARD(long, labs, X, abs)
__SIMT_FORWARD(long long, llabs, X, abs)
__SIMT_FORWARD(float, abs, X, fabs)
__SIMT_FORWARD(double, abs, X, fabs)

// The standard library's own isnan, signbit and comparisons, and its templates for operands of two types such as
// pow(float, int), work on the device as they are. Its templates for an integer operand do not.
namespace simt_compat {
template <bool kIsInteger>
struct IntegersOnly {};
template <>
struct IntegersOnly<true> {
    using Enabled = int;
};
}  // namespace simt_compat

#define __SIMT_IF_INTEGER \
    template <class Integral, typename simt_compat::IntegersOnly<__is_integral(Integral)>::Enabled = 0>
#define __SIMT_STANDARD(name) \
    namespace std {           \
    using ::name;             \
    }
#define __SIMT_STANDARD_X(Result, name)                                                              \
    __SIMT_IF_INTEGER __SIMT_DEVICE Result name(Integral x) { return name(static_cast<double>(x)); } \
    __SIMT_STANDARD(name)
#define __SIMT_STANDARD_XN(name, Second)                                                                          \
    __SIMT_IF_INTEGER __SIMT_DEVICE double name(Integral x, Second n) { return name(static_cast<double>(x), n); } \
    __SIMT_STANDARD(name)

// clang-format off
__SIMT_STANDARD_X(double, acos) __SIMT_STANDARD_X(double, acosh) __SIMT_STANDARD_X(double, asin)
__SIMT_STANDARD_X(double, asinh) __SIMT_STANDARD_X(double, atan) __SIMT_STANDARD_X(double, atanh)
__SIMT_STANDARD_X(double, cbrt) __SIMT_STANDARD_X(double, ceil) __SIMT_STANDARD_X(double, cos)
__SIMT_STANDARD_X(double, cosh) __SIMT_STANDARD_X(double, erf) __SIMT_STANDARD_X(double, erfc)
__SIMT_STANDARD_X(double, exp) __SIMT_STANDARD_X(double, exp2) __SIMT_STANDARD_X(double, expm1)
__SIMT_STANDARD_X(double, fabs) __SIMT_STANDARD_X(double, floor) __SIMT_STANDARD_X(double, lgamma)
__SIMT_STANDARD_X(double, log) __SIMT_STANDARD_X(double, log10) __SIMT_STANDARD_X(double, log1p)
__SIMT_STANDARD_X(double, log2) __SIMT_STANDARD_X(double, logb) __SIMT_STANDARD_X(double, nearbyint)
__SIMT_STANDARD_X(double, rint) __SIMT_STANDARD_X(double, round) __SIMT_STANDARD_X(double, sin)
__SIMT_STANDARD_X(double, sinh) __SIMT_STANDARD_X(double, sqrt) __SIMT_STANDARD_X(double, tan)
__SIMT_STANDARD_X(double, tanh) __SIMT_STANDARD_X(double, tgamma) __SIMT_STANDARD_X(double, trunc)
__SIMT_STANDARD_X(int, ilogb) __SIMT_STANDARD_X(long, lrint) __SIMT_STANDARD_X(long, lround)
__SIMT_STANDARD_X(long long, llrint) __SIMT_STANDARD_X(long long, llround)
__SIMT_STANDARD_XN(frexp, int*) __SIMT_STANDARD_XN(ldexp, int) __SIMT_STANDARD_XN(scalbn, int)
__SIMT_STANDARD_XN(scalbln, long)
__SIMT_STANDARD(abs) __SIMT_STANDARD(atan2) __SIMT_STANDARD(copysign) __SIMT_STANDARD(fdim) __SIMT_STANDARD(fma)
__SIMT_STANDARD(fmax) __SIMT_STANDARD(fmin) __SIMT_STANDARD(fmod) __SIMT_STANDARD(hypot) __SIMT_STANDARD(modf)
__SIMT_STANDARD(nextafter) __SIMT_STANDARD(pow) __SIMT_STANDARD(remainder) __SIMT_STANDARD(remquo)
// clang-format on

#undef __SIMT_X
#undef __SIMT_XY
#undef __SIMT_XYZ
#undef __SIMT_XYZW
#undef __SIMT_NX
#undef __SIMT_XN
#undef __SIMT_X_ARGUMENTS
#undef __SIMT_XY_ARGUMENTS
#undef __SIMT_XYZ_ARGUMENTS
#undef __SIMT_XYZW_ARGUMENTS
#undef __SIMT_NX_ARGUMENTS
#undef __SIMT_XN_ARGUMENTS
#undef __SIMT_FORWARD
#undef __SIMT_FUNCTION
#undef __SIMT_BUILTIN
#undef __SIMT_DECLARE
#undef __SIMT_LIBRARY_WITHOUT_OVERLOAD
#undef __SIMT_LIBRARY
#undef __SIMT_LIBRARY_OR_FAST
#undef __SIMT_COMPOSED
#undef __SIMT_NORMS
#undef __SIMT_CLASSIFY
#undef __SIMT_IF_INTEGER
#undef __SIMT_STANDARD
#undef __SIMT_STANDARD_X
#undef __SIMT_STANDARD_XN
