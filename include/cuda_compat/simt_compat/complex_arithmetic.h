// The routines that clang calls to multiply and divide std::complex numbers. An infinite operand may give a NaN, as it
// does with cuComplex.h, where the host's routines would recover an infinity.
#pragma once

#include "device_math.h"

#define __SIMT_COMPLEX_ROUTINES(T, multiply, divide)                                                \
    extern "C" inline __device__ __attribute__((nodebug)) _Complex T multiply(T a, T b, T c, T d) { \
        return __builtin_complex(a * c - b * d, a * d + b * c);                                     \
    }                                                                                               \
    extern "C" inline __device__ __attribute__((nodebug)) _Complex T divide(T a, T b, T c, T d) {   \
        /* Scaling first keeps the squares from overflowing or underflowing. */                     \
        const T scale = fmax(fabs(c), fabs(d)), x = c / scale, y = d / scale;                       \
        return multiply(a / scale, b / scale, x, -y) / (x * x + y * y);                             \
    }

__SIMT_COMPLEX_ROUTINES(float, __mulsc3, __divsc3)
__SIMT_COMPLEX_ROUTINES(double, __muldc3, __divdc3)

#undef __SIMT_COMPLEX_ROUTINES
