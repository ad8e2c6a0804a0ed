// How the texture unit turns coordinates into texels and filter weights, by rules measured on an H100.
#pragma once

#include <array>
#include <optional>

#include "support/types.hpp"

namespace simt::device {

/// A texture or a surface: texels in global memory, and how to read them.
struct Texture {
    // These have the values of cudaChannelFormatKind and cudaTextureAddressMode.
    enum class ChannelKind : u8 { Signed = 0, Unsigned = 1, Float = 2 };
    enum class AddressMode : u8 { Wrap = 0, Clamp = 1, Mirror = 2, Border = 3 };

    Address address = 0;
    std::array<u32, 3> size{1, 1, 1};  ///< For a layered texture, the last is the number of layers.
    u64 row_pitch = 0;
    u32 dimensions = 1;
    ChannelKind kind = ChannelKind::Float;
    u32 channels = 1;
    u32 channel_bytes = 4;

    bool is_surface = false;
    bool is_buffer = false;  ///< Linear memory that is read by index. Reads outside it give zero.
    bool normalises_coordinates = false;
    bool normalises_values = false;
    bool filters_linearly = false;
    std::array<AddressMode, 3> address_modes{};
    std::array<u32, 4> border{};

    u32 texel_bytes() const { return channels * channel_bytes; }
    u64 bytes() const { return (u64{size[1]} * size[2] - 1) * row_pitch + u64{size[0]} * texel_bytes(); }
    u64 offset_of(u32 x, u32 y, u32 z) const { return (u64{z} * size[1] + y) * row_pitch + u64{x} * texel_bytes(); }
};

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
