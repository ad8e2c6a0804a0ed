// Before version 19, clang turns 128-bit division and conversions into calls of libgcc's routines, and fails unless the
// module defines them. The routines are marked `used` because the calls appear only after optimisation.
#pragma once

#if __clang_major__ < 19 && defined(__CUDA_ARCH__)

#include "device_math.h"

#define __SIMT_ROUTINE extern "C" inline __device__ __attribute__((used, noinline, nodebug))

namespace simt_compat {
__SIMT_DEVICE unsigned __int128 negated_if(bool negate, unsigned __int128 x) { return negate ? -x : x; }
__SIMT_DEVICE unsigned __int128 magnitude(__int128 x) { return negated_if(x < 0, x); }

/// The top 64 bits of `x`. The last is a sticky bit, set if any lower bit is, so that they round as `x` would. `shift`
/// is the number of bits dropped.
__SIMT_DEVICE unsigned long long leading_bits(unsigned __int128 x, int& shift) {
    const unsigned long long high = x >> 64;
    shift = high == 0 ? 0 : 64 - __builtin_clzll(high);
    return static_cast<unsigned long long>(x >> shift) | (x >> shift << shift != x);
}
}  // namespace simt_compat

__SIMT_ROUTINE unsigned __int128 __udivti3(unsigned __int128 a, unsigned __int128 b) {
    unsigned __int128 rest = 0;
    // Long division: the quotient's bits enter `a` at the bottom as the dividend's leave it at the top.
#pragma nounroll
    for (int bit = 0; bit < 128; ++bit) {
        rest = rest << 1 | a >> 127;
        const bool fits = rest >= b;
        a = a << 1 | fits;
        rest -= fits ? b : 0;
    }
    return a;
}
__SIMT_ROUTINE unsigned __int128 __umodti3(unsigned __int128 a, unsigned __int128 b) { return a - __udivti3(a, b) * b; }
__SIMT_ROUTINE __int128 __divti3(__int128 a, __int128 b) {
    return simt_compat::negated_if((a ^ b) < 0, __udivti3(simt_compat::magnitude(a), simt_compat::magnitude(b)));
}
__SIMT_ROUTINE __int128 __modti3(__int128 a, __int128 b) { return a - __divti3(a, b) * b; }

#define __SIMT_CONVERSIONS(Real, mode)                                                                             \
    __SIMT_ROUTINE Real __floatunti##mode(unsigned __int128 x) {                                                   \
        int shift;                                                                                                 \
        const Real leading = simt_compat::leading_bits(x, shift);                                                  \
        return shift == 0 ? leading : leading * static_cast<Real>(1ULL << (shift - 1)) * 2;                        \
    }                                                                                                              \
    __SIMT_ROUTINE Real __floatti##mode(__int128 x) {                                                              \
        return __floatunti##mode(simt_compat::magnitude(x)) * (x < 0 ? -1 : 1);                                    \
    }                                                                                                              \
    __SIMT_ROUTINE unsigned __int128 __fixuns##mode##ti(Real x) {                                                  \
        const Real word = 18446744073709551616.0, high = trunc(x / word);                                          \
        return static_cast<unsigned __int128>(__##Real##2ull_rz(high)) << 64 | __##Real##2ull_rz(x - high * word); \
    }                                                                                                              \
    __SIMT_ROUTINE __int128 __fix##mode##ti(Real x) {                                                              \
        return simt_compat::negated_if(x < 0, __fixuns##mode##ti(fabs(x)));                                        \
    }

__SIMT_CONVERSIONS(float, sf)
__SIMT_CONVERSIONS(double, df)

#undef __SIMT_CONVERSIONS
#undef __SIMT_ROUTINE

#endif
