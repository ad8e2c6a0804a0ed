// Loads and stores with cache hints, and the functions that test and convert address spaces.
#pragma once

#include <stddef.h>

#include "../vector_types.h"
#include "instructions.h"

// Each of these defines `name` for one type T. An element is held in a register of type Carrier, with constraint `reg`.
#define __SIMT_LOAD_1(name, opcode, T, Element, Carrier, reg)                     \
    __SIMT_DEVICE T name(const T* address) {                                      \
        Carrier x;                                                                \
        asm volatile(opcode " %0, [%1];" : "=" reg(x) : "l"(address) : "memory"); \
        return static_cast<Element>(x);                                           \
    }
#define __SIMT_LOAD_2(name, opcode, T, Element, Carrier, reg)                                       \
    __SIMT_DEVICE T name(const T* address) {                                                        \
        Carrier x, y;                                                                               \
        asm volatile(opcode " {%0, %1}, [%2];" : "=" reg(x), "=" reg(y) : "l"(address) : "memory"); \
        return {static_cast<Element>(x), static_cast<Element>(y)};                                  \
    }
#define __SIMT_LOAD_4(name, opcode, T, Element, Carrier, reg)                                                        \
    __SIMT_DEVICE T name(const T* address) {                                                                         \
        Carrier x, y, z, w;                                                                                          \
        asm volatile(opcode " {%0, %1, %2, %3}, [%4];"                                                               \
                     : "=" reg(x), "=" reg(y), "=" reg(z), "=" reg(w)                                                \
                     : "l"(address)                                                                                  \
                     : "memory");                                                                                    \
        return {static_cast<Element>(x), static_cast<Element>(y), static_cast<Element>(z), static_cast<Element>(w)}; \
    }
#define __SIMT_STORE_1(name, opcode, T, Element, Carrier, reg)                          \
    __SIMT_DEVICE void name(T* address, T v) {                                          \
        asm volatile(opcode " [%0], %1;" : : "l"(address), reg((Carrier)v) : "memory"); \
    }
#define __SIMT_STORE_2(name, opcode, T, Element, Carrier, reg)                                                     \
    __SIMT_DEVICE void name(T* address, T v) {                                                                     \
        asm volatile(opcode " [%0], {%1, %2};" : : "l"(address), reg((Carrier)v.x), reg((Carrier)v.y) : "memory"); \
    }
#define __SIMT_STORE_4(name, opcode, T, Element, Carrier, reg)                                                  \
    __SIMT_DEVICE void name(T* address, T v) {                                                                  \
        asm volatile(opcode " [%0], {%1, %2, %3, %4};"                                                          \
                     :                                                                                          \
                     : "l"(address), reg((Carrier)v.x), reg((Carrier)v.y), reg((Carrier)v.z), reg((Carrier)v.w) \
                     : "memory");                                                                               \
    }

// clang-format off
#define __SIMT_ACCESS_UP_TO_2(kind, name, opcode, family, Element, type, Carrier, reg) \
    __SIMT_##kind##_1(name, opcode type, Element, Element, Carrier, reg)               \
    __SIMT_##kind##_2(name, opcode ".v2" type, family##2, Element, Carrier, reg)
#define __SIMT_ACCESS_UP_TO_4(kind, name, opcode, family, Element, type, Carrier, reg) \
    __SIMT_ACCESS_UP_TO_2(kind, name, opcode, family, Element, type, Carrier, reg)     \
    __SIMT_##kind##_4(name, opcode ".v4" type, family##4, Element, Carrier, reg)

#define __SIMT_ACCESS(kind, name, opcode)                                                                     \
    __SIMT_##kind##_1(name, opcode ".s8", char, char, int, "r")                                               \
    __SIMT_##kind##_1(name, opcode ".s64", long, long, long, "l")                                             \
    __SIMT_##kind##_1(name, opcode ".u64", unsigned long, unsigned long, unsigned long, "l")                  \
    __SIMT_ACCESS_UP_TO_4(kind, name, opcode, char, signed char, ".s8", int, "r")                             \
    __SIMT_ACCESS_UP_TO_4(kind, name, opcode, uchar, unsigned char, ".u8", int, "r")                          \
    __SIMT_ACCESS_UP_TO_4(kind, name, opcode, short, short, ".s16", int, "r")                                 \
    __SIMT_ACCESS_UP_TO_4(kind, name, opcode, ushort, unsigned short, ".u16", int, "r")                       \
    __SIMT_ACCESS_UP_TO_4(kind, name, opcode, int, int, ".s32", int, "r")                                     \
    __SIMT_ACCESS_UP_TO_4(kind, name, opcode, uint, unsigned, ".u32", unsigned, "r")                          \
    __SIMT_ACCESS_UP_TO_4(kind, name, opcode, float, float, ".f32", float, "f")                               \
    __SIMT_ACCESS_UP_TO_2(kind, name, opcode, longlong, long long, ".s64", long long, "l")                    \
    __SIMT_ACCESS_UP_TO_2(kind, name, opcode, ulonglong, unsigned long long, ".u64", unsigned long long, "l") \
    __SIMT_ACCESS_UP_TO_2(kind, name, opcode, double, double, ".f64", double, "d")
// clang-format on

__SIMT_ACCESS(LOAD, __ldg, "ld.global.nc")
__SIMT_ACCESS(LOAD, __ldca, "ld.global.ca")
__SIMT_ACCESS(LOAD, __ldcg, "ld.global.cg")
__SIMT_ACCESS(LOAD, __ldcs, "ld.global.cs")
__SIMT_ACCESS(LOAD, __ldcv, "ld.global.cv")
__SIMT_ACCESS(LOAD, __ldlu, "ld.global.lu")
__SIMT_ACCESS(STORE, __stwb, "st.global.wb")
__SIMT_ACCESS(STORE, __stcg, "st.global.cg")
__SIMT_ACCESS(STORE, __stcs, "st.global.cs")
__SIMT_ACCESS(STORE, __stwt, "st.global.wt")

#define __SIMT_ADDRESS_SPACE(Name, name, space)                                                            \
    __SIMT_DEVICE unsigned __is##Name(const void* pointer) {                                               \
        unsigned inside;                                                                                   \
        asm("{ .reg .pred inside; isspacep." space " inside, %1; selp.u32 %0, 1, 0, inside; }"             \
            : "=r"(inside)                                                                                 \
            : "l"(pointer));                                                                               \
        return inside;                                                                                     \
    }                                                                                                      \
    __SIMT_INSTRUCTION_1(size_t, "l", __cvta_generic_to_##name, "cvta.to." space ".u64", const void*, "l") \
    __SIMT_INSTRUCTION_1(void*, "l", __cvta_##name##_to_generic, "cvta." space ".u64", size_t, "l")

__SIMT_ADDRESS_SPACE(Global, global, "global")
__SIMT_ADDRESS_SPACE(Shared, shared, "shared")
__SIMT_ADDRESS_SPACE(Constant, constant, "const")
__SIMT_ADDRESS_SPACE(Local, local, "local")

#undef __SIMT_LOAD_1
#undef __SIMT_LOAD_2
#undef __SIMT_LOAD_4
#undef __SIMT_STORE_1
#undef __SIMT_STORE_2
#undef __SIMT_STORE_4
#undef __SIMT_ACCESS_UP_TO_2
#undef __SIMT_ACCESS_UP_TO_4
#undef __SIMT_ACCESS
#undef __SIMT_ADDRESS_SPACE
