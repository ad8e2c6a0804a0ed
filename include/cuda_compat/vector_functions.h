// make_float4 and the other vector constructors, for host and device.
#pragma once

#include "vector_types.h"

// clang-format off
#define __SIMT_MAKE(type, parameters, ...) \
    __SIMT_HOST_DEVICE type make_##type parameters { type vector = {__VA_ARGS__}; return vector; }

#define __SIMT_MAKE_VECTORS(name, T)                       \
    __SIMT_MAKE(name##1, (T x), x)                         \
    __SIMT_MAKE(name##2, (T x, T y), x, y)                 \
    __SIMT_MAKE(name##3, (T x, T y, T z), x, y, z)         \
    __SIMT_MAKE(name##4, (T x, T y, T z, T w), x, y, z, w)

#define __SIMT_MAKE_WIDE_VECTORS(name, T)                      \
    __SIMT_MAKE(name##4_16a, (T x, T y, T z, T w), x, y, z, w) \
    __SIMT_MAKE(name##4_32a, (T x, T y, T z, T w), x, y, z, w)
// clang-format on

__SIMT_VECTOR_FAMILIES(__SIMT_MAKE_VECTORS)
__SIMT_WIDE_VECTOR_FAMILIES(__SIMT_MAKE_WIDE_VECTORS)

#undef __SIMT_MAKE
#undef __SIMT_MAKE_VECTORS
#undef __SIMT_MAKE_WIDE_VECTORS
