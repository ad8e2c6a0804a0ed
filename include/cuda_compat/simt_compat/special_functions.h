// The functions that CUDA adds to C's maths library, in plain C++. They serve host code in a .cu file, and the
// simulator when device code calls them. Each works in a wider type and rounds once.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

namespace simt_compat {

template <class Floating>
using Wide = typename std::conditional<std::is_same<Floating, float>::value, double, long double>::type;

constexpr long double kPi = 3.14159265358979323846264338327950288L;
constexpr long double kSqrtPi = 1.77245385090551602729816748334114518L;
constexpr long double kSqrt2 = 1.41421356237309504880168872420969808L;

/// sin(pi x + quarter_turns pi/2) for a finite x >= 0. The reduction is exact, so the zeros are exact too.
template <class Floating>
Floating sine_of_half_turns(Floating x, int quarter_turns) {
    const Wide<Floating> turn = x - 2 * std::floor(x / 2);
    const int nearest = static_cast<int>(2 * turn + Wide<Floating>(0.5));
    const Wide<Floating> angle = (turn - Wide<Floating>(nearest) / 2) * Wide<Floating>(kPi);
    const int quadrant = nearest + quarter_turns;
    const Wide<Floating> size = quadrant % 2 == 0 ? std::sin(angle) : std::cos(angle);
    return static_cast<Floating>(quadrant % 4 < 2 ? size : 0 - size);
}

template <class Floating>
Floating sinpi(Floating x) {
    if (!std::isfinite(x)) return std::numeric_limits<Floating>::quiet_NaN();
    return std::copysign(Floating(1), x) * sine_of_half_turns(std::fabs(x), 0);
}

template <class Floating>
Floating cospi(Floating x) {
    return std::isfinite(x) ? sine_of_half_turns(std::fabs(x), 1) : std::numeric_limits<Floating>::quiet_NaN();
}

template <class Floating>
Floating rsqrt(Floating x) {
    return static_cast<Floating>(1 / std::sqrt(Wide<Floating>(x)));
}

template <class Floating>
Floating rcbrt(Floating x) {
    return static_cast<Floating>(1 / std::cbrt(Wide<Floating>(x)));
}

template <class Floating>
Floating normcdf(Floating x) {
    return static_cast<Floating>(std::erfc(-x / Wide<Floating>(kSqrt2)) / 2);
}

/// exp(x^2) erfc(x).
template <class Floating>
Floating erfcx(Floating argument) {
    const Wide<Floating> x = argument;
    // For larger x the two factors are out of a double's range, and ten terms of the asymptotic series are enough.
    if (!(x > 25)) return static_cast<Floating>(std::exp(x * x) * std::erfc(x));
    Wide<Floating> sum = 1;
    for (int odd = 19; odd > 0; odd -= 2) sum = 1 - sum * odd / (2 * x * x);
    return static_cast<Floating>(sum / (x * Wide<Floating>(kSqrtPi)));
}

/// The x >= 0 with erf(x) = p and erfc(x) = q. Both are given, since either may be too small to get from the other.
template <class Floating>
Wide<Floating> invert_error_function(Wide<Floating> p, Wide<Floating> q) {
    if (!(q > 0))
        return q == 0 ? std::numeric_limits<Floating>::infinity() : std::numeric_limits<Floating>::quiet_NaN();
    const bool tail = q < p;
    const Wide<Floating> slope = 2 / Wide<Floating>(kSqrtPi);
    if (p < Wide<Floating>(1e-10)) return p / slope;

    // Winitzki's approximation is good to about three digits, and each step of Halley's method triples that.
    constexpr double kShape = 0.147;
    const double depth = -static_cast<double>(tail ? std::log(q * (1 + p)) : std::log1p(-p * p));
    const double half = 2 / (static_cast<double>(kPi) * kShape) - depth / 2;
    const double root = std::sqrt(half * half + depth / kShape);
    Wide<Floating> x = std::sqrt(half > 0 ? depth / kShape / (root + half) : root - half);
    for (int steps = std::is_same<Floating, float>::value ? 1 : 2; steps > 0; --steps) {
        const Wide<Floating> density = slope * std::exp(-x * x);
        if (tail) {  // Iterate on log erfc, which is nearly a parabola where erfc itself falls too steeply.
            const Wide<Floating> value = std::erfc(x);
            const Wide<Floating> rate = density / value;
            const Wide<Floating> newton = std::log(value / q) / rate;
            x += newton / (1 + newton * (rate / 2 - x));
        } else {
            const Wide<Floating> newton = (std::erf(x) - p) / density;
            x -= newton / (1 + x * newton);
        }
    }
    return x;
}

template <class Floating>
Wide<Floating> invert_erfc(Wide<Floating> q) {
    return q > 1 ? -invert_error_function<Floating>(q - 1, 2 - q) : invert_error_function<Floating>(1 - q, q);
}

template <class Floating>
Floating erfinv(Floating p) {
    const Wide<Floating> size = std::fabs(p);
    return std::copysign(static_cast<Floating>(invert_error_function<Floating>(size, 1 - size)), p);
}

template <class Floating>
Floating erfcinv(Floating q) {
    return static_cast<Floating>(invert_erfc<Floating>(q));
}

template <class Floating>
Floating normcdfinv(Floating p) {
    return static_cast<Floating>(0 - Wide<Floating>(kSqrt2) * invert_erfc<Floating>(2 * Wide<Floating>(p)));
}

}  // namespace simt_compat
