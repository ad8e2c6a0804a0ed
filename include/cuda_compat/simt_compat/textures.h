// The channel format of each C++ type, and the device functions that access textures and surfaces.
#pragma once

#include <type_traits>

#include "../cuda_runtime_api.h"

namespace __simt {

/// The channels of a number or a vector.
template <class T, class = void>
struct Texel {
    typedef T Channel;
};
template <class T>
struct Texel<T, decltype(static_cast<void>(T::x))> {
    typedef decltype(T::x) Channel;
};

}  // namespace __simt

template <class T>
cudaChannelFormatDesc cudaCreateChannelDesc() {
    typedef typename __simt::Texel<T>::Channel Channel;
    const int bits = 8 * sizeof(Channel);
    const size_t count = sizeof(T) / sizeof(Channel);
    const cudaChannelFormatKind kind = !std::is_integral<Channel>::value ? cudaChannelFormatKindFloat
                                       : std::is_signed<Channel>::value  ? cudaChannelFormatKindSigned
                                                                         : cudaChannelFormatKindUnsigned;
    return cudaCreateChannelDesc(bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0, kind);
}

inline cudaChannelFormatDesc cudaCreateChannelDescHalf() {
    return cudaCreateChannelDesc(16, 0, 0, 0, cudaChannelFormatKindFloat);
}

#ifdef __CUDACC__

namespace __simt {

template <class T>
__SIMT_DEVICE T from_channels(const unsigned (&words)[4]) {
    typedef typename Texel<T>::Channel Channel;
    Channel channels[sizeof(T) / sizeof(Channel)];
    for (size_t i = 0; i < sizeof(T) / sizeof(Channel); ++i) __builtin_memcpy(&channels[i], &words[i], sizeof(Channel));
    return __builtin_bit_cast(T, channels);
}

}  // namespace __simt

#define __SIMT_UNWRAP(...) __VA_ARGS__

// The instruction's result type does not change the bits that come back.
#define __SIMT_FETCH(name, parameters, arguments, form, operands, ...)                       \
    template <class T>                                                                       \
    __SIMT_DEVICE T name(cudaTextureObject_t texture, __SIMT_UNWRAP parameters) {            \
        unsigned w[4];                                                                       \
        asm volatile(form " {%0, %1, %2, %3}, [%4, " operands ";"                            \
                     : "=r"(w[0]), "=r"(w[1]), "=r"(w[2]), "=r"(w[3])                        \
                     : "l"(texture), __VA_ARGS__);                                           \
        return __simt::from_channels<T>(w);                                                  \
    }                                                                                        \
    template <class T>                                                                       \
    __SIMT_DEVICE void name(T* out, cudaTextureObject_t texture, __SIMT_UNWRAP parameters) { \
        *out = name<T>(texture, __SIMT_UNWRAP arguments);                                    \
    }

// A fetch, with its Lod and Grad forms. The four operands of `position` are %5 to %8, and `place` picks from them.
#define __SIMT_TEXTURE(name, parameters, arguments, shape, place, position, Gradient, gradients)                      \
    __SIMT_FETCH(name, parameters, arguments, "tex." shape ".v4.u32.f32", place "]", __SIMT_UNWRAP position)          \
    __SIMT_FETCH(name##Lod, (__SIMT_UNWRAP parameters, float level), (__SIMT_UNWRAP arguments, level),                \
                 "tex.level." shape ".v4.u32.f32", place "], %9", __SIMT_UNWRAP position, "f"(level))                 \
    __SIMT_FETCH(name##Grad, (__SIMT_UNWRAP parameters, Gradient dx, Gradient dy), (__SIMT_UNWRAP arguments, dx, dy), \
                 "tex.grad." shape ".v4.u32.f32", place "], " gradients, __SIMT_UNWRAP position,                      \
                 __SIMT_GRADIENTS_##Gradient)
#define __SIMT_GRADIENTS_float "f"(dx), "f"(dy)
#define __SIMT_GRADIENTS_float2 "f"(dx.x), "f"(dx.y), "f"(dy.x), "f"(dy.y)
#define __SIMT_GRADIENTS_float4 "f"(dx.x), "f"(dx.y), "f"(dx.z), "f"(dy.x), "f"(dy.y), "f"(dy.z)

__SIMT_FETCH(tex1Dfetch, (int x), (x), "tex.1d.v4.u32.s32", "{%5}]", "r"(x))
__SIMT_TEXTURE(tex1D, (float x), (x), "1d", "{%6}", ("r"(0), "f"(x), "f"(x), "f"(x)), float, "{%9}, {%10}")
__SIMT_TEXTURE(tex2D, (float x, float y), (x, y), "2d", "{%6, %7}", ("r"(0), "f"(x), "f"(y), "f"(y)), float2,
               "{%9, %10}, {%11, %12}")
__SIMT_TEXTURE(tex3D, (float x, float y, float z), (x, y, z), "3d", "{%6, %7, %8, %8}",
               ("r"(0), "f"(x), "f"(y), "f"(z)), float4, "{%9, %10, %11, %11}, {%12, %13, %14, %14}")
__SIMT_TEXTURE(tex1DLayered, (float x, int layer), (x, layer), "a1d", "{%5, %6}", ("r"(layer), "f"(x), "f"(x), "f"(x)),
               float, "{%9}, {%10}")
__SIMT_TEXTURE(tex2DLayered, (float x, float y, int layer), (x, y, layer), "a2d", "{%5, %6, %7, %7}",
               ("r"(layer), "f"(x), "f"(y), "f"(y)), float2, "{%9, %10}, {%11, %12}")
__SIMT_TEXTURE(texCubemap, (float x, float y, float z), (x, y, z), "cube", "{%6, %7, %8, %8}",
               ("r"(0), "f"(x), "f"(y), "f"(z)), float4, "{%9, %10, %11, %11}, {%12, %13, %14, %14}")
__SIMT_TEXTURE(texCubemapLayered, (float x, float y, float z, int layer), (x, y, z, layer), "acube", "{%5, %6, %7, %8}",
               ("r"(layer), "f"(x), "f"(y), "f"(z)), float4, "{%9, %10, %11, %11}, {%12, %13, %14, %14}")

#define tex2Dgather _Pragma("GCC error \"texture gathers need nvcc\"") tex2D

// A texel is moved as bytes, as a short, or as one, two or four words.
#define __SIMT_SURFACE_MODES(statement, ...)                             \
    if (mode == cudaBoundaryModeZero) statement(".zero", __VA_ARGS__);   \
    if (mode == cudaBoundaryModeClamp) statement(".clamp", __VA_ARGS__); \
    if (mode == cudaBoundaryModeTrap) statement(".trap", __VA_ARGS__);
#define __SIMT_SURFACE_WIDTHS(statement, ...)                                                                  \
    static_assert(sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0, "a texel is 1, 2, 4, 8 or 16 bytes"); \
    if (sizeof(T) == 1) {                                                                                      \
        __SIMT_SURFACE_MODES(statement, ".b8", "{%0}", __VA_ARGS__)                                            \
    }                                                                                                          \
    if (sizeof(T) == 2) {                                                                                      \
        __SIMT_SURFACE_MODES(statement, ".b16", "{%0}", __VA_ARGS__)                                           \
    }                                                                                                          \
    if (sizeof(T) == 4) {                                                                                      \
        __SIMT_SURFACE_MODES(statement, ".b32", "{%0}", __VA_ARGS__)                                           \
    }                                                                                                          \
    if (sizeof(T) == 8) {                                                                                      \
        __SIMT_SURFACE_MODES(statement, ".v2.b32", "{%0, %1}", __VA_ARGS__)                                    \
    }                                                                                                          \
    if (sizeof(T) == 16) {                                                                                     \
        __SIMT_SURFACE_MODES(statement, ".v4.b32", "{%0, %1, %2, %3}", __VA_ARGS__)                            \
    }
#define __SIMT_SURFACE_READ(edge, width, values, shape, coordinates, ...)         \
    asm volatile("suld.b." shape width edge " " values ", [%4, " coordinates "];" \
                 : "=r"(w[0]), "=r"(w[1]), "=r"(w[2]), "=r"(w[3])                 \
                 : "l"(surface), __VA_ARGS__                                      \
                 : "memory")
#define __SIMT_SURFACE_WRITE(edge, width, values, shape, coordinates, ...)               \
    asm volatile("sust.b." shape width edge " [%4, " coordinates "], " values ";"        \
                 :                                                                       \
                 : "r"(w[0]), "r"(w[1]), "r"(w[2]), "r"(w[3]), "l"(surface), __VA_ARGS__ \
                 : "memory")
#define __SIMT_SURFACE(name, parameters, arguments, ...)                                           \
    template <class T>                                                                             \
    __SIMT_DEVICE T name##read(cudaSurfaceObject_t surface, __SIMT_UNWRAP parameters,              \
                               cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {              \
        unsigned w[4] = {};                                                                        \
        __SIMT_SURFACE_WIDTHS(__SIMT_SURFACE_READ, __VA_ARGS__)                                    \
        T value;                                                                                   \
        __builtin_memcpy(&value, w, sizeof value);                                                 \
        return value;                                                                              \
    }                                                                                              \
    template <class T>                                                                             \
    __SIMT_DEVICE void name##read(T* out, cudaSurfaceObject_t surface, __SIMT_UNWRAP parameters,   \
                                  cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {           \
        *out = name##read<T>(surface, __SIMT_UNWRAP arguments, mode);                              \
    }                                                                                              \
    template <class T>                                                                             \
    __SIMT_DEVICE void name##write(T value, cudaSurfaceObject_t surface, __SIMT_UNWRAP parameters, \
                                   cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {          \
        unsigned w[4] = {};                                                                        \
        __builtin_memcpy(w, &value, sizeof value);                                                 \
        __SIMT_SURFACE_WIDTHS(__SIMT_SURFACE_WRITE, __VA_ARGS__)                                   \
    }

__SIMT_SURFACE(surf1D, (int x), (x), "1d", "{%5}", "r"(x))
__SIMT_SURFACE(surf2D, (int x, int y), (x, y), "2d", "{%5, %6}", "r"(x), "r"(y))
__SIMT_SURFACE(surf3D, (int x, int y, int z), (x, y, z), "3d", "{%5, %6, %7, %7}", "r"(x), "r"(y), "r"(z))
__SIMT_SURFACE(surf1DLayered, (int x, int layer), (x, layer), "a1d", "{%5, %6}", "r"(layer), "r"(x))
__SIMT_SURFACE(surf2DLayered, (int x, int y, int layer), (x, y, layer), "a2d", "{%5, %6, %7, %7}", "r"(layer), "r"(x),
               "r"(y))
__SIMT_SURFACE(surfCubemap, (int x, int y, int face), (x, y, face), "a2d", "{%5, %6, %7, %7}", "r"(face), "r"(x),
               "r"(y))
__SIMT_SURFACE(surfCubemapLayered, (int x, int y, int face), (x, y, face), "a2d", "{%5, %6, %7, %7}", "r"(face), "r"(x),
               "r"(y))

#endif
