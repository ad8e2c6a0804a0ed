// Macros that define a function as one PTX instruction without side effects. They serve where clang has no builtin, or
// would fuse the builtin with a neighbouring operation. `out` and `in` are register constraints: "r", "l", "f" or "d".
#pragma once

#include "../host_defines.h"

#define __SIMT_INSTRUCTION_1(Result, out, name, opcode, Operand, in) \
    __SIMT_DEVICE Result name(Operand a) {                           \
        Result result;                                               \
        asm(opcode " %0, %1;" : "=" out(result) : in(a));            \
        return result;                                               \
    }

#define __SIMT_INSTRUCTION_2(T, reg, name, opcode)                     \
    __SIMT_DEVICE T name(T a, T b) {                                   \
        T result;                                                      \
        asm(opcode " %0, %1, %2;" : "=" reg(result) : reg(a), reg(b)); \
        return result;                                                 \
    }

/// The result has the type of the last operand.
#define __SIMT_INSTRUCTION_3(T, reg, name, opcode, Operand)                        \
    __SIMT_DEVICE T name(Operand a, Operand b, T c) {                              \
        T result;                                                                  \
        asm(opcode " %0, %1, %2, %3;" : "=" reg(result) : reg(a), reg(b), reg(c)); \
        return result;                                                             \
    }
