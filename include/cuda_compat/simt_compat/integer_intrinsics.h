// Bit counting, wide and narrow multiplication, funnel shifts and dot products.
#pragma once

#include "../vector_types.h"
#include "instructions.h"

__SIMT_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
__SIMT_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__SIMT_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
__SIMT_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
__SIMT_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__SIMT_DEVICE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
__SIMT_INSTRUCTION_1(int, "r", __clz, "clz.b32", int, "r")
__SIMT_INSTRUCTION_1(int, "r", __clzll, "clz.b64", long long, "l")
__SIMT_DEVICE unsigned __fns(unsigned mask, unsigned base, int offset) { return __nvvm_fns(mask, base, offset); }

/// The top bit of each selector is cleared, because `prmt` would take it as a request to replicate the sign.
__SIMT_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
    return __nvvm_prmt(low, high, selectors & 0x7777);
}

__SIMT_INSTRUCTION_2(int, "r", __mul24, "mul24.lo.s32")
__SIMT_INSTRUCTION_2(unsigned, "r", __umul24, "mul24.lo.u32")
__SIMT_INSTRUCTION_2(int, "r", __mulhi, "mul.hi.s32")
__SIMT_INSTRUCTION_2(unsigned, "r", __umulhi, "mul.hi.u32")
__SIMT_INSTRUCTION_2(long long, "l", __mul64hi, "mul.hi.s64")
__SIMT_INSTRUCTION_2(unsigned long long, "l", __umul64hi, "mul.hi.u64")
__SIMT_INSTRUCTION_3(unsigned, "r", __sad, "sad.s32", int)
__SIMT_INSTRUCTION_3(unsigned, "r", __usad, "sad.u32", unsigned)

// Averages that cannot overflow, rounded down and up.
__SIMT_DEVICE int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
__SIMT_DEVICE int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
__SIMT_DEVICE unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
__SIMT_DEVICE unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }

__SIMT_INSTRUCTION_3(unsigned, "r", __funnelshift_l, "shf.l.wrap.b32", unsigned)
__SIMT_INSTRUCTION_3(unsigned, "r", __funnelshift_lc, "shf.l.clamp.b32", unsigned)
__SIMT_INSTRUCTION_3(unsigned, "r", __funnelshift_r, "shf.r.wrap.b32", unsigned)
__SIMT_INSTRUCTION_3(unsigned, "r", __funnelshift_rc, "shf.r.clamp.b32", unsigned)

#define __SIMT_DOT_PRODUCT(name, opcode, T, First, Second) \
    __SIMT_INSTRUCTION_3(T, "r", name, opcode, T)          \
    __SIMT_DEVICE T name(First a, Second b, T c) { return name(__builtin_bit_cast(T, a), __builtin_bit_cast(T, b), c); }

__SIMT_DOT_PRODUCT(__dp4a, "dp4a.s32.s32", int, char4, char4)
__SIMT_DOT_PRODUCT(__dp4a, "dp4a.u32.u32", unsigned, uchar4, uchar4)
__SIMT_DOT_PRODUCT(__dp2a_lo, "dp2a.lo.s32.s32", int, short2, char4)
__SIMT_DOT_PRODUCT(__dp2a_lo, "dp2a.lo.u32.u32", unsigned, ushort2, uchar4)
__SIMT_DOT_PRODUCT(__dp2a_hi, "dp2a.hi.s32.s32", int, short2, char4)
__SIMT_DOT_PRODUCT(__dp2a_hi, "dp2a.hi.u32.u32", unsigned, ushort2, uchar4)

#undef __SIMT_DOT_PRODUCT
