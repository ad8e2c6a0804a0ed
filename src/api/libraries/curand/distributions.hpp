// How an engine's numbers become values. A distribution gives an array of values at each draw.
#pragma once

#include <cmath>
#include <numbers>

#include "api/libraries/curand/engines.hpp"

namespace simt::libraries::curand {

/// A number in (0, 1]: the middle of one of 2^32 or 2^53 equal parts, rounded.
template <class Real, class Engine>
Real uniform(Engine& engine) {
    if constexpr (std::is_same_v<Engine, Mrg32k3a>) {
        return static_cast<Real>(engine.next() * (1.0 / Mrg32k3a::kModulus));
    } else if constexpr (std::is_same_v<Real, f32>) {
        return (static_cast<f32>(engine.next()) + 0.5F) * 0x1p-32F;
    } else {
        const u64 low = engine.next();
        const u64 high = engine.next();
        return (static_cast<f64>(low ^ (high << 21)) + 0.5) * 0x1p-53;
    }
}

struct Bits {
    using Draw = std::array<u32, 1>;

    Draw operator()(auto& engine) const { return {engine.next()}; }
    Draw operator()(Mrg32k3a& engine) const {
        constexpr f64 kToFullRange = 1.000000048662;
        return {static_cast<u32>(engine.next() * kToFullRange)};
    }
};

template <class Real>
struct Uniform {
    using Draw = std::array<Real, 1>;

    Draw operator()(auto& engine) const { return {uniform<Real>(engine)}; }
};

/// The Box-Muller transform.
template <class Real>
struct Normal {
    using Draw = std::array<Real, 2>;

    Draw operator()(auto& engine) const {
        const Real radius = std::sqrt(-2 * std::log(uniform<Real>(engine)));
        const Real angle = 2 * std::numbers::pi_v<Real> * uniform<Real>(engine);
        return {mean + deviation * (radius * std::sin(angle)), mean + deviation * (radius * std::cos(angle))};
    }

    Real mean;
    Real deviation;
};

template <class Real>
struct LogNormal {
    using Draw = std::array<Real, 2>;

    Draw operator()(auto& engine) const {
        const auto [first, second] = logarithm(engine);
        return {std::exp(first), std::exp(second)};
    }

    Normal<Real> logarithm;
};

}  // namespace simt::libraries::curand
