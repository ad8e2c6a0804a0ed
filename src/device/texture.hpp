// What a texture or surface object holds.
#pragma once

#include <array>

#include "support/types.hpp"

namespace simt::device {

inline constexpr u32 kCubeFaces = 6;

/// A texture or a surface: texels in global memory, and how to read them.
struct Texture {
    // These have the values of cudaChannelFormatKind and cudaTextureAddressMode.
    enum class ChannelKind : u8 { Signed = 0, Unsigned = 1, Float = 2 };
    enum class AddressMode : u8 { Wrap = 0, Clamp = 1, Mirror = 2, Border = 3 };

    /// How a sample chooses among the levels of a mipmap.
    struct LevelSelection {
        bool filters_linearly = false;
        /// Blends two levels only near the middle between them, and reads just one elsewhere.
        bool optimises_trilinear = true;
        f32 bias = 0;
        f32 min = 0;
        f32 max = 0;
        u32 max_anisotropy = 0;
    };

    Address address = 0;
    /// Below three dimensions, the last is the number of layers. Each face of a cubemap counts as a layer.
    std::array<u32, 3> size{1, 1, 1};
    u64 row_pitch = 0;
    u32 dimensions = 1;
    ChannelKind kind = ChannelKind::Float;
    u32 channels = 1;
    u32 channel_bytes = 4;
    u32 levels = 1;  ///< The levels of a mipmap follow each other in memory, largest first.

    bool is_surface = false;
    bool is_buffer = false;  ///< Linear memory that is read by index. Reads outside it give zero.
    bool is_layered = false;
    bool is_cubemap = false;
    bool is_seamless = false;  ///< Filtering at the edge of a cubemap's face reads the neighbouring face.
    bool normalises_coordinates = false;
    bool normalises_values = false;
    bool filters_linearly = false;
    std::array<AddressMode, 3> address_modes{};
    std::array<u32, 4> border{};
    LevelSelection level_selection;

    u32 texel_bytes() const { return channels * channel_bytes; }
    /// The bytes that the first level spans.
    u64 bytes() const { return (u64{size[1]} * size[2] - 1) * row_pitch + u64{size[0]} * texel_bytes(); }
    u64 offset_of(u32 x, u32 y, u32 z) const { return (u64{z} * size[1] + y) * row_pitch + u64{x} * texel_bytes(); }
    /// One level of a mipmap, as a texture of its own.
    Texture level(u32 index) const;
};

}  // namespace simt::device
