// Floating-point arithmetic and conversions with a stated rounding, bit casts, and the fast approximations.
#pragma once

#include "instructions.h"

// --use_fast_math flushes single-precision subnormal numbers to zero.
#ifdef __CUDA_FAST_MATH__
#define __SIMT_FTZ ".ftz"
#else
#define __SIMT_FTZ ""
#endif

// clang-format off
#define __SIMT_ROUNDED_ARITHMETIC(T, reg, letter, mode, modifiers)                       \
    __SIMT_INSTRUCTION_2(T, reg, __##letter##add_##mode, "add" modifiers)                \
    __SIMT_INSTRUCTION_2(T, reg, __##letter##sub_##mode, "sub" modifiers)                \
    __SIMT_INSTRUCTION_2(T, reg, __##letter##mul_##mode, "mul" modifiers)                \
    __SIMT_INSTRUCTION_2(T, reg, __##letter##div_##mode, "div" modifiers)                \
    __SIMT_INSTRUCTION_1(T, reg, __##letter##rcp_##mode, "rcp" modifiers, T, reg)        \
    __SIMT_INSTRUCTION_1(T, reg, __##letter##sqrt_##mode, "sqrt" modifiers, T, reg)

#define __SIMT_ROUNDED_CONVERSIONS(name, T, reg, type, mode, rounding)                                             \
    __SIMT_INSTRUCTION_1(T, reg, __float2##name##_##mode, "cvt" rounding "i" __SIMT_FTZ type ".f32", float, "f")   \
    __SIMT_INSTRUCTION_1(T, reg, __double2##name##_##mode, "cvt" rounding "i" type ".f64", double, "d")            \
    __SIMT_INSTRUCTION_1(float, "f", __##name##2float_##mode, "cvt" rounding ".f32" type, T, reg)

/// `mode` is the suffix of the functions, and `rounding` PTX's word for it.
#define __SIMT_ROUNDED(mode, rounding)                                                                             \
    __SIMT_ROUNDED_ARITHMETIC(float, "f", f, mode, rounding __SIMT_FTZ ".f32")                                     \
    __SIMT_ROUNDED_ARITHMETIC(double, "d", d, mode, rounding ".f64")                                               \
    __SIMT_INSTRUCTION_3(float, "f", __fmaf_##mode, "fma" rounding __SIMT_FTZ ".f32", float)                       \
    __SIMT_INSTRUCTION_3(float, "f", __fmaf_ieee_##mode, "fma" rounding ".f32", float)                             \
    __SIMT_INSTRUCTION_3(double, "d", __fma_##mode, "fma" rounding ".f64", double)                                 \
    __SIMT_ROUNDED_CONVERSIONS(int, int, "r", ".s32", mode, rounding)                                              \
    __SIMT_ROUNDED_CONVERSIONS(uint, unsigned, "r", ".u32", mode, rounding)                                        \
    __SIMT_ROUNDED_CONVERSIONS(ll, long long, "l", ".s64", mode, rounding)                                         \
    __SIMT_ROUNDED_CONVERSIONS(ull, unsigned long long, "l", ".u64", mode, rounding)                               \
    __SIMT_INSTRUCTION_1(double, "d", __ll2double_##mode, "cvt" rounding ".f64.s64", long long, "l")               \
    __SIMT_INSTRUCTION_1(double, "d", __ull2double_##mode, "cvt" rounding ".f64.u64", unsigned long long, "l")     \
    __SIMT_INSTRUCTION_1(float, "f", __double2float_##mode, "cvt" rounding __SIMT_FTZ ".f32.f64", double, "d")
// clang-format on

__SIMT_ROUNDED(rn, ".rn")
__SIMT_ROUNDED(rz, ".rz")
__SIMT_ROUNDED(ru, ".rp")
__SIMT_ROUNDED(rd, ".rm")

__SIMT_DEVICE double __int2double_rn(int x) { return x; }
__SIMT_DEVICE double __uint2double_rn(unsigned x) { return x; }
__SIMT_DEVICE float __frsqrt_rn(float x) { return __double2float_rn(__drcp_rn(__dsqrt_rn(x))); }

__SIMT_DEVICE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
__SIMT_DEVICE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
__SIMT_DEVICE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
__SIMT_DEVICE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
__SIMT_DEVICE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
__SIMT_DEVICE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
__SIMT_DEVICE int __double2hiint(double x) { return __nvvm_d2i_hi(x); }
__SIMT_DEVICE int __double2loint(double x) { return __nvvm_d2i_lo(x); }
__SIMT_DEVICE double __hiloint2double(int high, int low) { return __nvvm_lohi_i2d(low, high); }

namespace simt_compat {
__SIMT_INSTRUCTION_1(float, "f", approximate_exp2, "ex2.approx" __SIMT_FTZ ".f32", float, "f")
}

__SIMT_INSTRUCTION_1(float, "f", __saturatef, "cvt" __SIMT_FTZ ".sat.f32.f32", float, "f")
__SIMT_INSTRUCTION_2(float, "f", __fdividef, "div.approx" __SIMT_FTZ ".f32")
__SIMT_INSTRUCTION_1(float, "f", __sinf, "sin.approx" __SIMT_FTZ ".f32", float, "f")
__SIMT_INSTRUCTION_1(float, "f", __cosf, "cos.approx" __SIMT_FTZ ".f32", float, "f")
__SIMT_INSTRUCTION_1(float, "f", __log2f, "lg2.approx" __SIMT_FTZ ".f32", float, "f")
__SIMT_INSTRUCTION_1(float, "f", __tanhf, "tanh.approx.f32", float, "f")
__SIMT_INSTRUCTION_1(float, "f", rsqrtf, "rsqrt.approx" __SIMT_FTZ ".f32", float, "f")

__SIMT_DEVICE float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
__SIMT_DEVICE float __logf(float x) { return __log2f(x) * 0.6931472f; }                         // ln 2
__SIMT_DEVICE float __log10f(float x) { return __log2f(x) * 0.30103f; }                         // log10 2
__SIMT_DEVICE float __expf(float x) { return simt_compat::approximate_exp2(x * 1.442695f); }    // log2 e
__SIMT_DEVICE float __exp10f(float x) { return simt_compat::approximate_exp2(x * 3.321928f); }  // log2 10
__SIMT_DEVICE float __powf(float x, float y) { return simt_compat::approximate_exp2(y * __log2f(x)); }
__SIMT_DEVICE void __sincosf(float x, float* sine, float* cosine) {
    *sine = __sinf(x);
    *cosine = __cosf(x);
}

#undef __SIMT_FTZ
#undef __SIMT_ROUNDED_ARITHMETIC
#undef __SIMT_ROUNDED_CONVERSIONS
#undef __SIMT_ROUNDED
