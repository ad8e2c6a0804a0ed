// How the texture unit chooses the levels of a mipmap, by rules measured on an H100.
#pragma once

#include "device/texture.hpp"

namespace simt::device {

using Coordinates = std::array<f32, 3>;

// Both throw a Failure if the answer would depend on anisotropic filtering.

/// The level of detail for a sample at `at` whose coordinates change by `dx` and `dy` from one pixel to the next.
f32 level_of_detail(const Texture& texture, Coordinates at, Coordinates dx, Coordinates dy);

/// The one or two levels that a sample reads.
struct LevelBlend {
    u32 first = 0;
    u32 next_weight = 0;  ///< The weight of the level after it, in 256ths.
};

/// Applies the texture's bias, clamps and mipmap filter.
LevelBlend levels_for(const Texture& texture, f32 level_of_detail);

}  // namespace simt::device
