// The functions beyond C's maths library that nvcc gives to the host code of a .cu file.
#pragma once

#include <math.h>

#include "special_functions.h"

#ifdef __GLIBC__
#define __SIMT_GLIBC_MINOR __GLIBC_MINOR__
#else
#define __SIMT_GLIBC_MINOR 0
#endif

#define __SIMT_FLOAT_OVERLOAD(name) \
    static inline float name(float x) { return name##f(x); }
#define __SIMT_HOST_FUNCTION(name)                                        \
    static inline float name##f(float x) { return simt_compat::name(x); } \
    static inline double name(double x) { return simt_compat::name(x); }

// These three are in C23, so newer versions of glibc declare them.
#if __SIMT_GLIBC_MINOR < 41
__SIMT_HOST_FUNCTION(sinpi)
__SIMT_HOST_FUNCTION(cospi)
#endif
#if __SIMT_GLIBC_MINOR < 42
__SIMT_HOST_FUNCTION(rsqrt)
#endif
__SIMT_HOST_FUNCTION(rcbrt)
__SIMT_HOST_FUNCTION(erfcx)
__SIMT_HOST_FUNCTION(erfinv)
__SIMT_HOST_FUNCTION(erfcinv)
__SIMT_HOST_FUNCTION(normcdf)
__SIMT_HOST_FUNCTION(normcdfinv)

__SIMT_FLOAT_OVERLOAD(sinpi)
__SIMT_FLOAT_OVERLOAD(cospi)
__SIMT_FLOAT_OVERLOAD(rsqrt)
__SIMT_FLOAT_OVERLOAD(rcbrt)
__SIMT_FLOAT_OVERLOAD(erfcx)
__SIMT_FLOAT_OVERLOAD(erfinv)
__SIMT_FLOAT_OVERLOAD(erfcinv)
__SIMT_FLOAT_OVERLOAD(normcdf)
__SIMT_FLOAT_OVERLOAD(normcdfinv)
__SIMT_FLOAT_OVERLOAD(exp10)
__SIMT_FLOAT_OVERLOAD(j0)
__SIMT_FLOAT_OVERLOAD(j1)
__SIMT_FLOAT_OVERLOAD(y0)
__SIMT_FLOAT_OVERLOAD(y1)

#define __SIMT_SINCOSPI(name, T)                       \
    static inline void name(T x, T* sine, T* cosine) { \
        *sine = sinpi(x);                              \
        *cosine = cospi(x);                            \
    }

__SIMT_SINCOSPI(sincospif, float)
__SIMT_SINCOSPI(sincospi, float)
__SIMT_SINCOSPI(sincospi, double)
static inline void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }

#undef __SIMT_GLIBC_MINOR
#undef __SIMT_FLOAT_OVERLOAD
#undef __SIMT_HOST_FUNCTION
#undef __SIMT_SINCOSPI
