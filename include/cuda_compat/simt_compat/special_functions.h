// The functions that CUDA adds to C's maths library, in plain C++. They serve host code in a .cu file, and the
// simulator when device code calls them. Each works in a wider type and rounds once.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

namespace simt_compat {

template <class Real>
using Wide = typename std::conditional<std::is_same<Real, float>::value, double, long double>::type;

constexpr long double kPi = 3.14159265358979323846264338327950288L;
constexpr long double kSqrtPi = 1.77245385090551602729816748334114518L;
constexpr long double kSqrt2 = 1.41421356237309504880168872420969808L;

/// sin(pi x + quarter_turns pi/2) for a finite x >= 0. The reduction is exact, so zeros fall where they should.
template <class Real>
Real sine_of_half_turns(Real x, int quarter_turns) {
    const Wide<Real> turn = x - 2 * std::floor(x / 2);
    const int nearest = static_cast<int>(2 * turn + Wide<Real>(0.5));
    const Wide<Real> angle = (turn - Wide<Real>(nearest) / 2) * Wide<Real>(kPi);
    const int quadrant = nearest + quarter_turns;
    const Wide<Real> size = quadrant % 2 == 0 ? std::sin(angle) : std::cos(angle);
    return static_cast<Real>(quadrant % 4 < 2 ? size : 0 - size);
}

template <class Real>
Real sinpi(Real x) {
    if (!std::isfinite(x)) return std::numeric_limits<Real>::quiet_NaN();
    return std::copysign(Real(1), x) * sine_of_half_turns(std::fabs(x), 0);
}

template <class Real>
Real cospi(Real x) {
    return std::isfinite(x) ? sine_of_half_turns(std::fabs(x), 1) : std::numeric_limits<Real>::quiet_NaN();
}

template <class Real>
Real rsqrt(Real x) {
    return static_cast<Real>(1 / std::sqrt(Wide<Real>(x)));
}

template <class Real>
Real rcbrt(Real x) {
    return static_cast<Real>(1 / std::cbrt(Wide<Real>(x)));
}

template <class Real>
Real normcdf(Real x) {
    return static_cast<Real>(std::erfc(-x / Wide<Real>(kSqrt2)) / 2);
}

/// exp(x^2) erfc(x).
template <class Real>
Real erfcx(Real argument) {
    const Wide<Real> x = argument;
    // From here on the factors would leave a double's range, and ten terms of the asymptotic series are exact.
    if (!(x > 25)) return static_cast<Real>(std::exp(x * x) * std::erfc(x));
    Wide<Real> sum = 1;
    for (int odd = 19; odd > 0; odd -= 2) sum = 1 - sum * odd / (2 * x * x);
    return static_cast<Real>(sum / (x * Wide<Real>(kSqrtPi)));
}

/// The x >= 0 with erf(x) = p and erfc(x) = q. Both are given, since either may be too small to get from the other.
template <class Real>
Wide<Real> invert_error_function(Wide<Real> p, Wide<Real> q) {
    if (!(q > 0)) return q == 0 ? std::numeric_limits<Real>::infinity() : std::numeric_limits<Real>::quiet_NaN();
    const bool tail = q < p;
    const Wide<Real> slope = 2 / Wide<Real>(kSqrtPi);
    if (p < Wide<Real>(1e-10)) return p / slope;

    // Winitzki's approximation is good to about three digits, and each of Halley's steps triples them.
    constexpr double kShape = 0.147;
    const double depth = -static_cast<double>(tail ? std::log(q * (1 + p)) : std::log1p(-p * p));
    const double half = 2 / (static_cast<double>(kPi) * kShape) - depth / 2;
    const double root = std::sqrt(half * half + depth / kShape);
    Wide<Real> x = std::sqrt(half > 0 ? depth / kShape / (root + half) : root - half);
    for (int steps = std::is_same<Real, float>::value ? 1 : 2; steps > 0; --steps) {
        const Wide<Real> density = slope * std::exp(-x * x);
        if (tail) {  // On log erfc, which is nearly a parabola where erfc itself falls too steeply.
            const Wide<Real> value = std::erfc(x);
            const Wide<Real> rate = density / value;
            const Wide<Real> newton = std::log(value / q) / rate;
            x += newton / (1 + newton * (rate / 2 - x));
        } else {
            const Wide<Real> newton = (std::erf(x) - p) / density;
            x -= newton / (1 + x * newton);
        }
    }
    return x;
}

template <class Real>
Wide<Real> invert_erfc(Wide<Real> q) {
    return q > 1 ? -invert_error_function<Real>(q - 1, 2 - q) : invert_error_function<Real>(1 - q, q);
}

template <class Real>
Real erfinv(Real p) {
    const Wide<Real> size = std::fabs(p);
    return std::copysign(static_cast<Real>(invert_error_function<Real>(size, 1 - size)), p);
}

template <class Real>
Real erfcinv(Real q) {
    return static_cast<Real>(invert_erfc<Real>(q));
}

template <class Real>
Real normcdfinv(Real p) {
    return static_cast<Real>(0 - Wide<Real>(kSqrt2) * invert_erfc<Real>(2 * Wide<Real>(p)));
}

}  // namespace simt_compat
