// The rules for NaNs, subnormals and saturation that all floating-point instructions share.
#pragma once

#include <cmath>
#include <limits>

#include "isa/lanewise.hpp"

namespace simt::isa {

/// The only NaN that f32 arithmetic produces on an H100. A CPU would propagate an operand's payload, or set the sign.
constexpr u32 kCanonicalNan = 0x7fffffff;

/// The quiet bit of an f64 NaN.
constexpr u64 kQuietBit = u64{1} << 51;

/// Replaces an f32 NaN by the canonical one. An f64 NaN is only made quiet: see nan_propagation.hpp.
template <class T>
[[gnu::always_inline]] inline T canonical(T value) {
    if constexpr (std::is_same_v<T, f32>) {
        return std::bit_cast<f32>(std::isnan(value) ? kCanonicalNan : std::bit_cast<u32>(value));
    } else {
        return std::bit_cast<f64>(std::bit_cast<u64>(value) | (std::isnan(value) ? kQuietBit : 0));
    }
}

/// `.ftz`: a subnormal becomes a zero of its sign.
template <class T>
[[gnu::always_inline]] inline T flush(T value) {
    return std::abs(value) < std::numeric_limits<T>::min() ? std::copysign(T{0}, value) : value;
}

/// `.sat`: clamps the value to [+0, 1]. A NaN becomes +0.
template <class T>
[[gnu::always_inline]] inline T saturate(T value) {
    const T positive = value > 0 ? value : 0;
    return positive < 1 ? positive : 1;
}

/// `min` and `max` prefer a number to NaN, and order -0 below +0. Of two f64 NaNs they give the second.
template <bool Greater, class T>
[[gnu::always_inline]] inline T min_or_max(T a, T b) {
    const auto a_bits = std::bit_cast<BitsOf<T>>(a);
    const auto b_bits = std::bit_cast<BitsOf<T>>(b);
    const T of_equals = std::bit_cast<T>(Greater ? a_bits & b_bits : a_bits | b_bits);
    const T chosen = (Greater ? a > b : a < b) ? a : b;
    const T of_numbers = a == b ? of_equals : chosen;
    const T against_nan = std::is_same_v<T, f64> && std::isnan(a) ? canonical(b) : a;
    return std::isnan(b) ? against_nan : of_numbers;
}

/// `min` and `max` with the optional modifiers `.NaN` and `.xorsign.abs`.
template <bool Greater, class T>
T min_or_max(const Modifiers& m, T a, T b) {
    if (m.has(Modifier::NaN) && std::isunordered(a, b)) return std::numeric_limits<T>::quiet_NaN();
    if (!m.has(Modifier::Xorsign)) return min_or_max<Greater>(a, b);
    const T magnitude = min_or_max<Greater>(std::abs(a), std::abs(b));
    return std::signbit(a) != std::signbit(b) ? -magnitude : magnitude;
}

/// The single-precision variants of an operation on one, two or three operands.
///
/// `.ftz` flushes a result that is below the normal range when rounded to full precision, even if rounding it as a
/// subnormal would reach that range. To detect this case, `Doubled` computes twice the result, which the host does
/// round to full precision. It is omitted for operations where the two roundings cannot differ.
template <class Op, class Doubled = void,
          class Operands = typename detail::Signature<decltype(&Op::template operator()<f32>)>::Operands>
struct SinglePrecision;

template <class Op, class Doubled, class... A>
struct SinglePrecision<Op, Doubled, std::tuple<A...>> {
    struct Plain {
        template <class>
        f32 operator()(A... operands) const {
            return canonical(Op{}(operands...));
        }
    };
    struct Flushing {
        template <class>
        f32 operator()(A... operands) const {
            const f32 result = Op{}(flush(operands)...);
            if constexpr (std::is_void_v<Doubled>) {
                return canonical(flush(result));
            } else {
                const bool is_tiny = std::abs(Doubled{}(flush(operands)...)) < 2 * std::numeric_limits<f32>::min();
                return canonical(is_tiny ? std::copysign(0.0F, result) : flush(result));
            }
        }
    };
    struct Saturating {
        template <class>
        f32 operator()(const Modifiers& m, A... operands) const {
            return saturate(m.has(Modifier::Ftz) ? Flushing{}.template operator()<f32>(operands...)
                                                 : Op{}(operands...));
        }
    };
};

}  // namespace simt::isa
