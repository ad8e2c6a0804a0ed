#pragma once

#include <span>

#include "device/sampling.hpp"

namespace simt::engine {

/// Reads and filters the texels of one texture, with an H100's rounding.
class Sampler {
public:
    /// `memory` runs from the texture's address to the end of its allocation, which the texture may overrun.
    Sampler(const device::Texture& texture, std::span<const std::byte> memory) : texture_(texture), memory_(memory) {}

    /// A texel that is not allocated reads as zero.
    bool is_allocated(u64 offset) const { return offset + texture_.texel_bytes() <= memory_.size(); }

    /// One channel of one texel, converted as the texture's read mode says.
    u32 fetch(const device::Footprint::Texel& texel, u32 channel) const;
    u32 blend(const device::Footprint& footprint, u32 channel) const;

private:
    bool is_float() const { return texture_.kind == device::Texture::ChannelKind::Float; }
    bool is_signed() const { return texture_.kind == device::Texture::ChannelKind::Signed; }
    /// The integer that stands for 1.0 among normalised integers of this width.
    f64 steps_in(unsigned width) const;
    /// One channel in the texture's own format.
    u32 stored(const device::Footprint::Texel& texel, u32 channel) const;
    u32 border(u32 channel) const;
    /// The number that a stored channel stands for.
    f64 value_of(u32 bits) const;
    u32 extended(u32 bits) const;

    const device::Texture& texture_;
    const std::span<const std::byte> memory_;
};

}  // namespace simt::engine
