// Complex numbers as pairs of floats or doubles, for host and device.
#pragma once

#include <math.h>

#include "vector_functions.h"

typedef float2 cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef cuFloatComplex cuComplex;

// `f` is the suffix of the functions for this type.
#define __SIMT_COMPLEX(Complex, Real, f)                                                                             \
    __SIMT_HOST_DEVICE Complex make_##Complex(Real real, Real imaginary) { return make_##Real##2(real, imaginary); } \
    __SIMT_HOST_DEVICE Real cuCreal##f(Complex a) { return a.x; }                                                    \
    __SIMT_HOST_DEVICE Real cuCimag##f(Complex a) { return a.y; }                                                    \
    __SIMT_HOST_DEVICE Real cuCabs##f(Complex a) { return hypot##f(a.x, a.y); }                                      \
    __SIMT_HOST_DEVICE Complex cuConj##f(Complex a) { return make_##Complex(a.x, -a.y); }                            \
    __SIMT_HOST_DEVICE Complex cuCadd##f(Complex a, Complex b) { return make_##Complex(a.x + b.x, a.y + b.y); }      \
    __SIMT_HOST_DEVICE Complex cuCsub##f(Complex a, Complex b) { return make_##Complex(a.x - b.x, a.y - b.y); }      \
    __SIMT_HOST_DEVICE Complex cuCmul##f(Complex a, Complex b) {                                                     \
        return make_##Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                                         \
    }                                                                                                                \
    __SIMT_HOST_DEVICE Complex cuCfma##f(Complex a, Complex b, Complex c) { return cuCadd##f(cuCmul##f(a, b), c); }  \
    __SIMT_HOST_DEVICE Complex cuCdiv##f(Complex a, Complex b) {                                                     \
        /* Scaling first keeps the squares from overflowing or underflowing. */                                      \
        const Real scale = fmax##f(fabs##f(b.x), fabs##f(b.y));                                                      \
        const Complex unit = make_##Complex(b.x / scale, -b.y / scale);                                              \
        const Complex product = cuCmul##f(make_##Complex(a.x / scale, a.y / scale), unit);                           \
        const Real square = unit.x * unit.x + unit.y * unit.y;                                                       \
        return make_##Complex(product.x / square, product.y / square);                                               \
    }

__SIMT_COMPLEX(cuFloatComplex, float, f)
__SIMT_COMPLEX(cuDoubleComplex, double, )

#undef __SIMT_COMPLEX

__SIMT_HOST_DEVICE cuComplex make_cuComplex(float real, float imaginary) { return make_float2(real, imaginary); }
__SIMT_HOST_DEVICE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) { return make_double2(a.x, a.y); }
__SIMT_HOST_DEVICE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) {
    return make_float2((float)a.x, (float)a.y);
}
