// Which NaN an f64 instruction gives, as measured on an H100 (tests/data/hardware/nans.tsv).
//
// Unlike in the narrower formats, the result is one of the NaN operands, made quiet, with its sign and payload kept. If
// several operands are NaNs, their position in the machine instruction decides, whether they are signalling or not.
// ptxas may swap the operands of a commutative operation, which PTX does not show. We assume that it keeps their order.
//
// These functions also accept f32, for which they do the plain operation: the caller makes an f32 NaN canonical.
#pragma once

#include "isa/float_rules.hpp"

namespace simt::isa {

/// The result of an invalid f64 operation, such as inf - inf or 0 * inf.
constexpr u64 kInvalidNan = 0xfff8'0000'0000'0000;

namespace detail {

#ifdef __x86_64__
constexpr bool kHostGivesGpuNans = true;
#else
constexpr bool kHostGivesGpuNans = false;
#endif

/// `value`, or zero if an operand of higher priority is a NaN. The host's instruction then sees at most one NaN, so the
/// result is the same however the C++ compiler orders the operands.
template <class T, class... Preferred>
[[gnu::always_inline]] inline T unless_nan(T value, Preferred... preferred) {
    if constexpr (std::is_same_v<T, f64>) {
        return (static_cast<int>(std::isnan(preferred)) | ...) != 0 ? 0 : value;
    } else {
        return value;
    }
}

}  // namespace detail

/// Corrects the host's result of an operation on `operands`, which are in order of priority. Given at most one NaN, x86
/// already gives the GPU's bits. Other hosts do not: Arm's invalid NaN is positive, for example.
template <class T, class... Operands>
[[gnu::always_inline]] inline T with_gpu_nan(T result, [[maybe_unused]] Operands... operands) {
    if constexpr (std::is_same_v<T, f64> && !detail::kHostGivesGpuNans) {
        if (!std::isnan(result)) return result;
        for (const T operand : {operands...}) {
            if (std::isnan(operand)) return canonical(operand);
        }
        return std::bit_cast<T>(kInvalidNan);
    } else {
        return result;
    }
}

// In a sum, difference or product the second operand has priority. Subtraction does not flip its sign.

template <class T>
[[gnu::always_inline]] inline T float_add(T a, T b) {
    return with_gpu_nan(detail::unless_nan(a, b) + b, b, a);
}

template <class T>
[[gnu::always_inline]] inline T float_subtract(T a, T b) {
    return with_gpu_nan(detail::unless_nan(a, b) - b, b, a);
}

template <class T>
[[gnu::always_inline]] inline T float_multiply(T a, T b) {
    return with_gpu_nan(detail::unless_nan(a, b) * b, b, a);
}

/// a * b + c. The priority is b, then c, then a.
template <class T>
[[gnu::always_inline]] inline T float_fma(T a, T b, T c) {
    return with_gpu_nan(std::fma(detail::unless_nan(a, b, c), b, detail::unless_nan(c, b)), b, c, a);
}

/// The dividend has priority.
template <class T>
[[gnu::always_inline]] inline T float_divide(T a, T b) {
    return with_gpu_nan(a / detail::unless_nan(b, a), a, b);
}

}  // namespace simt::isa
