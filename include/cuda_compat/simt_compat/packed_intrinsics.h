// Arithmetic on the bytes or halves of a word (__vadd4, __vmaxs2), and the three-way minima and maxima (__vimax3_s32).
#pragma once

#include "min_max.h"

/// Adds up `term` over the elements x, y and z of the words a, b and c. An element starts at bit `shift`.
#define __SIMT_SUM_OVER_ELEMENTS(Element, a, b, c, term)                              \
    unsigned sum = 0;                                                                 \
    _Pragma("unroll") for (int shift = 0; shift < 32; shift += 8 * sizeof(Element)) { \
        const int x = static_cast<Element>(a >> shift);                               \
        const int y = static_cast<Element>(b >> shift);                               \
        const int z = static_cast<Element>(c >> shift);                               \
        sum += term;                                                                  \
    }                                                                                 \
    return sum;
#define __SIMT_EACH_ELEMENT(Element, a, b, c, value) \
    __SIMT_SUM_OVER_ELEMENTS(Element, a, b, c, ((value) & ((1U << 8 * sizeof(Element)) - 1)) << shift)

#define __SIMT_PACKED_1(name, Element, value) \
    __SIMT_DEVICE unsigned name(unsigned a) { __SIMT_EACH_ELEMENT(Element, a, 0, 0, value) }
#define __SIMT_PACKED_2(name, Element, value) \
    __SIMT_DEVICE unsigned name(unsigned a, unsigned b) { __SIMT_EACH_ELEMENT(Element, a, b, 0, value) }

// `suffix` is the signedness and the number of elements.
#define __SIMT_PACKED_COMPARISON(name, suffix, Element, op)   \
    __SIMT_PACKED_2(__vcmp##name##suffix, Element, -(x op y)) \
    __SIMT_PACKED_2(__vset##name##suffix, Element, x op y)

#define __SIMT_PACKED_BY_SIGN(sign, n, Element, lowest, highest)                   \
    __SIMT_PACKED_2(__vadd##sign##s##n, Element, min(max(x + y, lowest), highest)) \
    __SIMT_PACKED_2(__vsub##sign##s##n, Element, min(max(x - y, lowest), highest)) \
    __SIMT_PACKED_2(__vavg##sign##n, Element, (x + y + (x + y >= 0)) >> 1)         \
    __SIMT_PACKED_2(__vabsdiff##sign##n, Element, __builtin_abs(x - y))            \
    __SIMT_PACKED_2(__vmin##sign##n, Element, min(x, y))                           \
    __SIMT_PACKED_2(__vmax##sign##n, Element, max(x, y))                           \
    __SIMT_PACKED_COMPARISON(lt, sign##n, Element, <)                              \
    __SIMT_PACKED_COMPARISON(le, sign##n, Element, <=)                             \
    __SIMT_PACKED_COMPARISON(gt, sign##n, Element, >)                              \
    __SIMT_PACKED_COMPARISON(ge, sign##n, Element, >=)                             \
    __SIMT_DEVICE unsigned __vsad##sign##n(unsigned a, unsigned b) {               \
        __SIMT_SUM_OVER_ELEMENTS(Element, a, b, 0, __builtin_abs(x - y))           \
    }

#define __SIMT_PACKED(n, Signed, Unsigned, highest)                      \
    __SIMT_PACKED_1(__vabs##n, Signed, __builtin_abs(x))                 \
    __SIMT_PACKED_1(__vabsss##n, Signed, min(__builtin_abs(x), highest)) \
    __SIMT_PACKED_1(__vneg##n, Signed, -x)                               \
    __SIMT_PACKED_1(__vnegss##n, Signed, min(-x, highest))               \
    __SIMT_PACKED_2(__vadd##n, Unsigned, x + y)                          \
    __SIMT_PACKED_2(__vsub##n, Unsigned, x - y)                          \
    __SIMT_PACKED_2(__vhaddu##n, Unsigned, (x + y) >> 1)                 \
    __SIMT_PACKED_COMPARISON(eq, n, Unsigned, ==)                        \
    __SIMT_PACKED_COMPARISON(ne, n, Unsigned, !=)                        \
    __SIMT_PACKED_BY_SIGN(s, n, Signed, -highest - 1, highest)           \
    __SIMT_PACKED_BY_SIGN(u, n, Unsigned, 0, 2 * highest + 1)

__SIMT_PACKED(2, short, unsigned short, 32767)
__SIMT_PACKED(4, signed char, unsigned char, 127)

// `op` is min or max, and `first_wins` is the comparison that holds when `op` returns its first operand.
#define __SIMT_EXTREMES_32(op, first_wins, type, T)                                                        \
    __SIMT_HOST_DEVICE T __vi##op##3_##type(T a, T b, T c) { return op(op(a, b), c); }                     \
    __SIMT_HOST_DEVICE T __viadd##op##_##type(T a, T b, T c) { return op(static_cast<T>(0U + a + b), c); } \
    __SIMT_HOST_DEVICE T __vib##op##_##type(T a, T b, bool* first) {                                       \
        *first = a first_wins b;                                                                           \
        return op(a, b);                                                                                   \
    }
#define __SIMT_EXTREMES_16(op, first_wins, type, Element)                                                            \
    __SIMT_HOST_DEVICE unsigned __vi##op##3_##type(unsigned a, unsigned b, unsigned c){__SIMT_EACH_ELEMENT(          \
        Element, a, b, c, op(op(x, y), z))} __SIMT_HOST_DEVICE unsigned __viadd##op##_##type(unsigned a, unsigned b, \
                                                                                             unsigned c){            \
        __SIMT_EACH_ELEMENT(Element, a, b, c, op(static_cast<Element>(x + y), z))} __SIMT_HOST_DEVICE unsigned       \
        __vib##op##_##type(unsigned a, unsigned b, bool* high_first, bool* low_first) {                              \
        *high_first = static_cast<Element>(a >> 16) first_wins static_cast<Element>(b >> 16);                        \
        *low_first = static_cast<Element>(a) first_wins static_cast<Element>(b);                                     \
        return __vi##op##3_##type(a, b, b);                                                                          \
    }
// A _relu form turns negative results into 0.
#define __SIMT_EXTREMES_RELU(op, type, T)                             \
    __SIMT_HOST_DEVICE T __vi##op##3_##type##_relu(T a, T b, T c) {   \
        return __vimax3_##type(__vi##op##3_##type(a, b, c), 0, 0);    \
    }                                                                 \
    __SIMT_HOST_DEVICE T __viadd##op##_##type##_relu(T a, T b, T c) { \
        return __vimax3_##type(__viadd##op##_##type(a, b, c), 0, 0);  \
    }                                                                 \
    __SIMT_HOST_DEVICE T __vi##op##_##type##_relu(T a, T b) { return __vi##op##3_##type##_relu(a, b, b); }
#define __SIMT_EXTREMES(op, first_wins)                       \
    __SIMT_EXTREMES_32(op, first_wins, s32, int)              \
    __SIMT_EXTREMES_32(op, first_wins, u32, unsigned)         \
    __SIMT_EXTREMES_16(op, first_wins, s16x2, short)          \
    __SIMT_EXTREMES_16(op, first_wins, u16x2, unsigned short) \
    __SIMT_EXTREMES_RELU(op, s32, int)                        \
    __SIMT_EXTREMES_RELU(op, s16x2, unsigned)

__SIMT_EXTREMES(max, >=)
__SIMT_EXTREMES(min, <=)

#undef __SIMT_SUM_OVER_ELEMENTS
#undef __SIMT_EACH_ELEMENT
#undef __SIMT_PACKED_1
#undef __SIMT_PACKED_2
#undef __SIMT_PACKED_COMPARISON
#undef __SIMT_PACKED_BY_SIGN
#undef __SIMT_PACKED
#undef __SIMT_EXTREMES_32
#undef __SIMT_EXTREMES_16
#undef __SIMT_EXTREMES_RELU
#undef __SIMT_EXTREMES
