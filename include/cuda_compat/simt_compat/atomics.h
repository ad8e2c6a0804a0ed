// atomicAdd and the other atomic functions, each also with the suffixes _block and _system.
#pragma once

#include "../vector_types.h"

// The plain form is a builtin, so that the optimiser can tell shared memory from global. clang's builtins for the
// narrower and wider scopes compare unsigned numbers as signed, so those forms are written in PTX.
#define __SIMT_SCOPED_ATOMIC(name, T, reg, opcode)                                                  \
    __SIMT_DEVICE T name(T* address, T value) {                                                     \
        T old;                                                                                      \
        asm volatile(opcode " %0, [%1], %2;" : "=" reg(old) : "l"(address), reg(value) : "memory"); \
        return old;                                                                                 \
    }
#define __SIMT_ATOMIC(name, T, reg, operation, builtin)               \
    __SIMT_DEVICE T name(T* address, T value) { return builtin; }     \
    __SIMT_SCOPED_ATOMIC(name##_block, T, reg, "atom.cta." operation) \
    __SIMT_SCOPED_ATOMIC(name##_system, T, reg, "atom.sys." operation)
#define __SIMT_FETCH(name, T, reg, operation, type) \
    __SIMT_ATOMIC(name, T, reg, #operation "." type, __atomic_fetch_##operation(address, value, __ATOMIC_RELAXED))

#define __SIMT_INTEGER_ATOMICS(T, reg, sign, bits)  \
    __SIMT_FETCH(atomicMin, T, reg, min, sign bits) \
    __SIMT_FETCH(atomicMax, T, reg, max, sign bits) \
    __SIMT_FETCH(atomicAnd, T, reg, and, "b" bits)  \
    __SIMT_FETCH(atomicOr, T, reg, or, "b" bits)    \
    __SIMT_FETCH(atomicXor, T, reg, xor, "b" bits)

__SIMT_INTEGER_ATOMICS(int, "r", "s", "32")
__SIMT_INTEGER_ATOMICS(unsigned, "r", "u", "32")
__SIMT_INTEGER_ATOMICS(long long, "l", "s", "64")
__SIMT_INTEGER_ATOMICS(unsigned long long, "l", "u", "64")

__SIMT_FETCH(atomicAdd, int, "r", add, "s32")
__SIMT_FETCH(atomicAdd, unsigned, "r", add, "u32")
__SIMT_FETCH(atomicAdd, unsigned long long, "l", add, "u64")
#if __clang_major__ < 22
__SIMT_ATOMIC(atomicAdd, float, "f", "add.f32", __nvvm_atom_add_gen_f(address, value))
#else  // Newer clangs make the builtin a compare-and-swap loop, to keep the subnormals that the instruction flushes.
__SIMT_SCOPED_ATOMIC(atomicAdd, float, "f", "atom.add.f32")
__SIMT_SCOPED_ATOMIC(atomicAdd_block, float, "f", "atom.cta.add.f32")
__SIMT_SCOPED_ATOMIC(atomicAdd_system, float, "f", "atom.sys.add.f32")
#endif
// This is a template so that overload resolution prefers a program's own version, which GPUs before sm_60 needed.
template <class = void>
__SIMT_DEVICE double atomicAdd(double* address, double value) {
    return __nvvm_atom_add_gen_d(address, value);
}
__SIMT_SCOPED_ATOMIC(atomicAdd_block, double, "d", "atom.cta.add.f64")
__SIMT_SCOPED_ATOMIC(atomicAdd_system, double, "d", "atom.sys.add.f64")

__SIMT_ATOMIC(atomicInc, unsigned, "r", "inc.u32", __nvvm_atom_inc_gen_ui(address, value))
__SIMT_ATOMIC(atomicDec, unsigned, "r", "dec.u32", __nvvm_atom_dec_gen_ui(address, value))

__SIMT_ATOMIC(atomicExch, int, "r", "exch.b32", __atomic_exchange_n(address, value, __ATOMIC_RELAXED))
__SIMT_ATOMIC(atomicExch, unsigned, "r", "exch.b32", __atomic_exchange_n(address, value, __ATOMIC_RELAXED))
__SIMT_ATOMIC(atomicExch, unsigned long long, "l", "exch.b64", __atomic_exchange_n(address, value, __ATOMIC_RELAXED))
__SIMT_ATOMIC(atomicExch, float, "f", "exch.b32",
              __builtin_bit_cast(float, atomicExch(reinterpret_cast<int*>(address), __builtin_bit_cast(int, value))))

#define __SIMT_SCOPED_CAS(name, T, reg, opcode)                                                                        \
    __SIMT_DEVICE T name(T* address, T expected, T value) {                                                            \
        T old;                                                                                                         \
        asm volatile(opcode " %0, [%1], %2, %3;" : "=" reg(old) : "l"(address), reg(expected), reg(value) : "memory"); \
        return old;                                                                                                    \
    }
#define __SIMT_CAS(T, reg, type)                                                                           \
    __SIMT_DEVICE T atomicCAS(T* address, T expected, T value) {                                           \
        __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
        return expected;                                                                                   \
    }                                                                                                      \
    __SIMT_SCOPED_CAS(atomicCAS_block, T, reg, "atom.cta.cas." type)                                       \
    __SIMT_SCOPED_CAS(atomicCAS_system, T, reg, "atom.sys.cas." type)

__SIMT_CAS(int, "r", "b32")
__SIMT_CAS(unsigned, "r", "b32")
__SIMT_CAS(unsigned long long, "l", "b64")
__SIMT_SCOPED_CAS(atomicCAS, unsigned short, "h", "atom.cas.b16")

// On a GPU too, adding a vector is atomic only for each element.
#define __SIMT_DERIVED_ATOMICS(scope)                                                            \
    __SIMT_DEVICE unsigned atomicSub##scope(unsigned* address, unsigned value) {                 \
        return atomicAdd##scope(address, 0U - value);                                            \
    }                                                                                            \
    __SIMT_DEVICE int atomicSub##scope(int* address, int value) {                                \
        return atomicAdd##scope(address, static_cast<int>(0U - value));                          \
    }                                                                                            \
    __SIMT_DEVICE float2 atomicAdd##scope(float2* address, float2 value) {                       \
        return {atomicAdd##scope(&address->x, value.x), atomicAdd##scope(&address->y, value.y)}; \
    }                                                                                            \
    __SIMT_DEVICE float4 atomicAdd##scope(float4* address, float4 value) {                       \
        return {atomicAdd##scope(&address->x, value.x), atomicAdd##scope(&address->y, value.y),  \
                atomicAdd##scope(&address->z, value.z), atomicAdd##scope(&address->w, value.w)}; \
    }

__SIMT_DERIVED_ATOMICS()
__SIMT_DERIVED_ATOMICS(_block)
__SIMT_DERIVED_ATOMICS(_system)

#undef __SIMT_SCOPED_ATOMIC
#undef __SIMT_ATOMIC
#undef __SIMT_FETCH
#undef __SIMT_INTEGER_ATOMICS
#undef __SIMT_SCOPED_CAS
#undef __SIMT_CAS
#undef __SIMT_DERIVED_ATOMICS
