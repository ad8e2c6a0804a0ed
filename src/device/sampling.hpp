// How the texture unit turns coordinates into texels and filter weights, by rules measured on an H100.
#pragma once

#include <optional>
#include <span>

#include "device/mipmap.hpp"

namespace simt::device {

/// The texels that one sample reads.
struct Footprint {
    static constexpr u32 kWholeWeight = 256;

    struct Texel {
        std::optional<u64> offset;  ///< From the texture's address. Empty if the sample reads the border colour.
        u32 weight = 0;
    };

    std::array<Texel, 16> texels;  ///< Ordered with x changing fastest, and the mipmap level slowest.
    u32 count = 0;

    std::span<const Texel> used() const { return std::span(texels).first(count); }
};

/// For a cubemap, the coordinates are a direction, and `layer` counts whole cubes. A gather (`tld4`) reads the same
/// neighbouring texels as linear filtering does.
Footprint footprint(const Texture& texture, u32 layer, Coordinates coordinates, f32 level_of_detail, bool gathers);
Footprint footprint(const Texture& texture, u32 layer, std::array<s32, 3> indices);

}  // namespace simt::device
