// The global min and max of a .cu file, for host and device. Unlike std's, they take operands of two types.
#pragma once

#include "../host_defines.h"

// These use a builtin, since a conditional would be a divergent branch under -G.
#define __SIMT_INTEGER_EXTREME(op, name, T, A, B) \
    __SIMT_HOST_DEVICE T name(A a, B b) { return __builtin_elementwise_##op(static_cast<T>(a), static_cast<T>(b)); }
#define __SIMT_INTEGER_EXTREMES(op, T)                                 \
    __SIMT_INTEGER_EXTREME(op, op, T, T, T)                            \
    __SIMT_INTEGER_EXTREME(op, op, unsigned T, unsigned T, unsigned T) \
    __SIMT_INTEGER_EXTREME(op, op, unsigned T, T, unsigned T)          \
    __SIMT_INTEGER_EXTREME(op, op, unsigned T, unsigned T, T)

#define __SIMT_MIN_OR_MAX(op)                                                                                      \
    __SIMT_INTEGER_EXTREMES(op, int)                                                                               \
    __SIMT_INTEGER_EXTREMES(op, long)                                                                              \
    __SIMT_INTEGER_EXTREMES(op, long long)                                                                         \
    __SIMT_HOST_DEVICE unsigned u##op(unsigned a, unsigned b) { return op(a, b); }                                 \
    __SIMT_HOST_DEVICE long long ll##op(long long a, long long b) { return op(a, b); }                             \
    __SIMT_HOST_DEVICE unsigned long long ull##op(unsigned long long a, unsigned long long b) { return op(a, b); } \
    __SIMT_HOST_DEVICE float op(float a, float b) { return __builtin_f##op##f(a, b); }                             \
    __SIMT_HOST_DEVICE double op(double a, double b) { return __builtin_f##op(a, b); }                             \
    __SIMT_HOST_DEVICE double op(float a, double b) { return __builtin_f##op(a, b); }                              \
    __SIMT_HOST_DEVICE double op(double a, float b) { return __builtin_f##op(a, b); }

__SIMT_MIN_OR_MAX(min)
__SIMT_MIN_OR_MAX(max)

#undef __SIMT_INTEGER_EXTREME
#undef __SIMT_INTEGER_EXTREMES
#undef __SIMT_MIN_OR_MAX
