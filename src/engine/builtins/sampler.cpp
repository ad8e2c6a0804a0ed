#include "engine/builtins/sampler.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "isa/float_format.hpp"

namespace simt::engine {
namespace {

using device::Footprint;

isa::FloatFormat float_format(u32 bytes) { return isa::format_of(bytes == 2 ? isa::Type::F16 : isa::Type::F32); }

u32 bits_of(f64 value) { return std::bit_cast<u32>(static_cast<f32>(value)); }

/// Unlike a conversion, this keeps a NaN's payload.
u32 widened_half(u32 half) {
    const f64 value = isa::decode(float_format(2), half);
    return std::isnan(value) ? (half & 0x8000) << 16 | 0x7f80'0000 | (half & 0x3ff) << 13 : bits_of(value);
}

/// The filter takes subnormal floats for zeros. Halves are never that small.
f64 flushed(f64 value) { return std::abs(value) < std::numeric_limits<f32>::min() ? std::copysign(0.0, value) : value; }

/// Normalised values arrive as the nearest doubles, and that error must not decide a tie.
f64 nearest_step(f64 value, f64 steps) {
    constexpr f64 kTieMargin = 1.0 / 512;
    return std::floor(value * steps + 0.5 + kTieMargin);
}

}  // namespace

u32 Sampler::fetch(const Footprint::Texel& texel, u32 channel) const {
    const u32 bits = stored(texel, channel);
    if (is_float()) return texture_.channel_bytes == 2 ? widened_half(bits) : bits;
    return texture_.normalises_values ? bits_of(std::max(value_of(bits), -1.0)) : extended(bits);
}

u32 Sampler::blend(const Footprint& footprint, u32 channel) const {
    if (footprint.count == 0 || channel >= texture_.channels) return 0;
    if (footprint.count == 1 || (!is_float() && !texture_.normalises_values))
        return fetch(footprint.texels[0], channel);
    f64 sum = -0.0;
    for (const Footprint::Texel& texel : footprint.used()) {
        if (texel.weight != 0) sum += flushed(value_of(stored(texel, channel))) * texel.weight;
    }
    const f64 mean = flushed(sum / Footprint::kWholeWeight);
    if (!is_float()) return bits_of(std::max(nearest_step(mean, steps_in(16)) / steps_in(16), -1.0));
    const auto bits = static_cast<u32>(
        std::isnan(mean) ? isa::low_bits(8 * texture_.channel_bytes - 1)
                         : isa::encode(float_format(texture_.channel_bytes), mean, isa::Rounding::NearestAway));
    return texture_.channel_bytes == 2 ? widened_half(bits) : bits;
}

f64 Sampler::steps_in(unsigned width) const { return static_cast<f64>(isa::low_bits(is_signed() ? width - 1 : width)); }

u32 Sampler::stored(const Footprint::Texel& texel, u32 channel) const {
    if (channel >= texture_.channels) return 0;
    if (!texel.offset) return border(channel);
    u32 bits = 0;
    if (is_allocated(*texel.offset))
        std::memcpy(&bits, &memory_[*texel.offset + u64{channel} * texture_.channel_bytes], texture_.channel_bytes);
    return bits;
}

u32 Sampler::border(u32 channel) const {
    const u32 bits = texture_.border[channel];
    const f64 value = std::bit_cast<f32>(bits);
    if (is_float() && texture_.channel_bytes == 2)
        return static_cast<u32>(isa::encode(float_format(2), value, isa::Rounding::NearestAway));
    if (!texture_.normalises_values) return bits;
    const f64 saturated = std::isnan(value) ? 0 : std::clamp(value, is_signed() ? -1.0 : 0.0, 1.0);
    return static_cast<u32>(static_cast<s32>(nearest_step(saturated, steps_in(8 * texture_.channel_bytes))));
}

f64 Sampler::value_of(u32 bits) const {
    if (!is_float()) return static_cast<s32>(extended(bits)) / steps_in(8 * texture_.channel_bytes);
    return std::bit_cast<f32>(texture_.channel_bytes == 2 ? widened_half(bits) : bits);
}

u32 Sampler::extended(u32 bits) const {
    const unsigned unused = 32 - 8 * texture_.channel_bytes;
    return is_signed() ? static_cast<u32>(static_cast<s32>(bits << unused) >> unused) : bits << unused >> unused;
}

}  // namespace simt::engine
