#include "device/mipmap.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "device/cubemap.hpp"
#include "support/failure.hpp"

namespace simt::device {
namespace {

using Vector = std::array<f64, 3>;

/// Levels of detail are fixed-point numbers with 8 fractional bits.
constexpr s64 kSteps = 256;

void require_isotropic(const Texture& texture) {
    if (texture.level_selection.max_anisotropy > 1)
        throw Failure(Failure::Kind::Unsupported, "simt has no anisotropic filtering; set maxAnisotropy to 1");
}

s64 to_fixed(f32 level) {
    constexpr f32 kFar = 1024;
    return std::isnan(level) ? 0 : static_cast<s64>(std::clamp(level, -kFar, kFar) * kSteps);
}

f64 truncated(f64 value, int significant_bits) {
    int exponent = 0;
    const f64 mantissa = std::frexp(value, &exponent);
    return std::ldexp(std::trunc(std::ldexp(mantissa, significant_bits)), exponent - significant_bits);
}

/// The hardware's approximation of a vector's length, which needs no square root.
f64 length(Vector vector) {
    for (f64& component : vector) component = std::isnan(component) ? HUGE_VAL : std::abs(component);
    std::ranges::sort(vector, std::greater());
    return vector[0] + vector[1] * 11 / 32 + vector[2] / 4;
}

/// The hardware looks up a logarithm by the first 8 bits of the fraction, and takes the middle of their interval.
f32 logarithm(f64 value) {
    int exponent = 0;
    const f64 mantissa = 2 * std::frexp(truncated(value, 9), &exponent);
    if (!std::isnormal(mantissa)) return static_cast<f32>(std::log2(value));
    const f64 fraction = mantissa == 1 ? 0 : std::round(kSteps * std::log2(mantissa + 0.5 / kSteps));
    return static_cast<f32>(exponent - 1 + std::min<f64>(fraction, kSteps - 1) / kSteps);
}

/// A gradient, in texels of the first level.
Vector in_texels(const Texture& texture, Coordinates at, Coordinates gradient) {
    Vector step{gradient[0], gradient[1], gradient[2]};
    if (texture.is_cubemap) {
        const FacePoint from = face_point({at[0], at[1], at[2]});
        const auto to = unfolded_point(from.face, {at[0] + step[0], at[1] + step[1], at[2] + step[2]});
        step = {to[0] - from.at[0], to[1] - from.at[1]};
    }
    for (u32 axis = 0; axis < 3; ++axis)
        step[axis] = axis < texture.dimensions ? truncated(step[axis], 10) * texture.size[axis] : 0;
    return step;
}

}  // namespace

f32 level_of_detail(const Texture& texture, Coordinates at, Coordinates dx, Coordinates dy) {
    if (texture.levels > 1 || texture.filters_linearly) require_isotropic(texture);
    const Vector u = in_texels(texture, at, dx);
    const Vector v = in_texels(texture, at, dy);
    // A pixel's extent is measured along its two axes and its two diagonals.
    const auto diagonal = [&](f64 sign) {
        return length({u[0] + sign * v[0], u[1] + sign * v[1], u[2] + sign * v[2]}) * 11 / 16;
    };
    return logarithm(std::max({length(u), length(v), diagonal(1), diagonal(-1)}));
}

LevelBlend levels_for(const Texture& texture, f32 level_of_detail) {
    const Texture::LevelSelection& selection = texture.level_selection;
    const s64 biased = to_fixed(level_of_detail) + to_fixed(selection.bias);
    const s64 clamped = std::max(std::min(biased, to_fixed(selection.max)), to_fixed(selection.min));
    const s64 fixed = std::clamp<s64>(clamped, 0, (texture.levels - 1) * kSteps);
    if (!selection.filters_linearly) return {static_cast<u32>((fixed + kSteps / 2) / kSteps)};
    // The trilinear optimisation acts only together with anisotropic filtering.
    if (selection.optimises_trilinear && fixed % kSteps != 0) require_isotropic(texture);
    return {static_cast<u32>(fixed / kSteps), static_cast<u32>(fixed % kSteps)};
}

}  // namespace simt::device
