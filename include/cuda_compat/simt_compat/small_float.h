// Conversions of 16-bit floats in plain arithmetic, for the host and for conversions that have no PTX instruction.
#pragma once

#include <math.h>

#include <type_traits>

#include "../cuda_runtime.h"

namespace __simt {

enum class Round { rn, rz, rd, ru };

template <int FractionBits>
struct SmallFloat {
    static constexpr int kBias = (1 << (14 - FractionBits)) - 1;
    static constexpr unsigned kInfinity = 0x7fffU >> FractionBits << FractionBits;

    __SIMT_HOST_DEVICE double power(int exponent) {
        const unsigned long long bits = static_cast<unsigned long long>(exponent + 1023) << 52;
        double value;
        __builtin_memcpy(&value, &bits, sizeof value);
        return value;
    }

    __SIMT_HOST_DEVICE float decode(unsigned bits) {
        const int field = static_cast<int>((bits & 0x7fff) >> FractionBits);
        const unsigned fraction = bits & ((1U << FractionBits) - 1);
        double value =
            (fraction + (field != 0 ? 1U << FractionBits : 0)) * power((field != 0 ? field : 1) - kBias - FractionBits);
        if ((bits & kInfinity) == kInfinity) value = fraction != 0 ? __builtin_nan("") : __builtin_inf();
        return static_cast<float>((bits & 0x8000) != 0 ? -value : value);
    }

    __SIMT_HOST_DEVICE unsigned short encode(double value, Round round) {
        if (value != value) return 0x7fff;
        unsigned long long bits;
        __builtin_memcpy(&bits, &value, sizeof bits);
        const unsigned sign = static_cast<unsigned>(bits >> 63) << 15;
        const int highest = static_cast<int>(bits >> 52 & 0x7ff) - 1023;
        const bool outward = round == (sign != 0 ? Round::rd : Round::ru);
        if (highest > kBias)
            return static_cast<unsigned short>(
                sign | (kInfinity - (highest == 1024 || outward || round == Round::rn ? 0 : 1)));
        const int exponent = highest > 1 - kBias ? highest : 1 - kBias;
        const double units = __builtin_fabs(value) * power(FractionBits - exponent);
        const double whole = round == Round::rn ? __builtin_rint(units)
                             : outward          ? __builtin_ceil(units)
                                                : __builtin_floor(units);
        // The leading one, and any carry out of the fraction, add to the exponent.
        return static_cast<unsigned short>(
            sign | ((static_cast<unsigned>(exponent + kBias - 1) << FractionBits) + static_cast<unsigned>(whole)));
    }
};

}  // namespace __simt
