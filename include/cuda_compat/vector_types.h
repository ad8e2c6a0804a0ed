// CUDA's short vectors, with its sizes and alignments, and dim3.
#pragma once

#include "host_defines.h"

// clang-format off
/// Applies X to each family of vectors: its name and its element type.
#define __SIMT_VECTOR_FAMILIES(X)                           \
    X(char, signed char)   X(uchar, unsigned char)          \
    X(short, short)        X(ushort, unsigned short)        \
    X(int, int)            X(uint, unsigned int)            \
    X(long, long)          X(ulong, unsigned long)          \
    X(longlong, long long) X(ulonglong, unsigned long long) \
    X(float, float)        X(double, double)

/// The families of 8-byte elements, whose 4-vectors also come with their alignment in the name.
#define __SIMT_WIDE_VECTOR_FAMILIES(X)                      \
    X(long, long)          X(ulong, unsigned long)          \
    X(longlong, long long) X(ulonglong, unsigned long long) \
    X(double, double)

#define __SIMT_VECTORS(name, T)                                                                    \
    typedef struct name##1 { T x; } name##1;                                                       \
    typedef struct __align__(2 * sizeof(T)) name##2 { T x, y; } name##2;                           \
    typedef struct name##3 { T x, y, z; } name##3;                                                 \
    typedef struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; } name##4;

#define __SIMT_WIDE_VECTORS(name, T)                                        \
    typedef struct __align__(16) name##4_16a { T x, y, z, w; } name##4_16a; \
    typedef struct __align__(32) name##4_32a { T x, y, z, w; } name##4_32a;
// clang-format on

__SIMT_VECTOR_FAMILIES(__SIMT_VECTORS)
__SIMT_WIDE_VECTOR_FAMILIES(__SIMT_WIDE_VECTORS)

#undef __SIMT_VECTORS
#undef __SIMT_WIDE_VECTORS

#ifdef __cplusplus
extern "C++" {  // C libraries include this header inside extern "C".
namespace simt_compat {
template <class Register>
struct BuiltinVariable;
}
#endif

typedef struct dim3 {
    unsigned int x, y, z;
#ifdef __cplusplus
    __SIMT_INLINE __host__ __device__ constexpr dim3(unsigned int __x = 1, unsigned int __y = 1, unsigned int __z = 1)
        : x(__x), y(__y), z(__z) {}
    __SIMT_INLINE __host__ __device__ constexpr dim3(uint3 __v) : x(__v.x), y(__v.y), z(__v.z) {}
    template <class Register>
    __SIMT_INLINE __device__ dim3(simt_compat::BuiltinVariable<Register> __v) : x(__v.x), y(__v.y), z(__v.z) {}
    __SIMT_INLINE __host__ __device__ constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;

#ifdef __cplusplus
}
#endif
