// How the texture unit turns coordinates into texels and filter weights, by rules measured on an H100.
#pragma once

#include <optional>

#include "device/texture.hpp"

namespace simt::device {

/// The texels that one sample reads.
struct Footprint {
    static constexpr u32 kWholeWeight = 256;

    struct Texel {
        std::optional<u64> offset;  ///< Empty if the sample reads the border colour.
        u32 weight = kWholeWeight;
    };

    std::array<Texel, 8> texels;  ///< Ordered with x changing fastest.
    u32 count = 1;
};

/// A gather (`tld4`) reads the same neighbouring texels as linear filtering does.
Footprint footprint(const Texture& texture, u32 layer, std::array<f32, 3> coordinates, bool gathers);
Footprint footprint(const Texture& texture, u32 layer, std::array<s32, 3> indices);

}  // namespace simt::device
