// The texture and surface instructions.
#include <cmath>
#include <cstring>

#include "device/sampling.hpp"
#include "engine/builtins/builtins.hpp"
#include "engine/exec/block.hpp"
#include "isa/float_format.hpp"

namespace simt::engine {
namespace {

using device::Footprint;
using device::Texture;
using isa::Builtin;
using ChannelKind = Texture::ChannelKind;

// The positions of a texture builtin's source operands.
constexpr std::size_t kLayer = 1;
constexpr std::size_t kFirstCoordinate = 2;
constexpr std::size_t kWidth = 5;
constexpr std::size_t kChannel = 6;

/// Reads and filters the texels of one texture.
class Sampler {
public:
    Sampler(const Texture& texture, const std::byte* texels) : texture_(texture), texels_(texels) {}

    /// One channel of one texel, converted as the texture's read mode says.
    u32 fetch(const Footprint::Texel& texel, u32 channel) const {
        if (channel >= texture_.channels) return 0;
        if (!texel.offset) return texture_.is_buffer ? 0 : border(channel);
        u32 bits = 0;
        std::memcpy(&bits, texels_ + *texel.offset + u64{channel} * texture_.channel_bytes, texture_.channel_bytes);
        if (texture_.kind == ChannelKind::Float)
            return texture_.channel_bytes == 4
                       ? bits
                       : std::bit_cast<u32>(static_cast<f32>(isa::decode(isa::format_of(isa::Type::F16), bits)));
        const bool is_signed = texture_.kind == ChannelKind::Signed;
        const unsigned width = 8 * texture_.channel_bytes;
        if (is_signed) bits = static_cast<u32>(static_cast<s32>(bits << (32 - width)) >> (32 - width));
        if (!texture_.normalises_values) return bits;
        return std::bit_cast<u32>(
            std::max(static_cast<f32>(static_cast<s32>(bits)) / static_cast<f32>(steps_in(width)), -1.0F));
    }

    u32 blend(const Footprint& footprint, u32 channel) const {
        if (footprint.count == 1) return fetch(footprint.texels[0], channel);
        f64 sum = 0;
        for (const Footprint::Texel& texel : std::span(footprint.texels).first(footprint.count)) {
            if (texel.weight != 0) sum += static_cast<f64>(std::bit_cast<f32>(fetch(texel, channel))) * texel.weight;
        }
        return rounded(sum / Footprint::kWholeWeight, 16);
    }

private:
    f64 steps_in(unsigned width) const {
        return static_cast<f64>(isa::low_bits(texture_.kind == ChannelKind::Signed ? width - 1 : width));
    }

    /// Rounds to the precision of the texture's floats, or of normalised integers that are `width` bits wide.
    u32 rounded(f64 value, unsigned width) const {
        if (texture_.normalises_values) {
            // The texels were rounded to floats, and that error must not decide a tie.
            constexpr f64 kTieMargin = 1.0 / 512;
            return std::bit_cast<u32>(
                static_cast<f32>(std::floor(value * steps_in(width) + 0.5 + kTieMargin) / steps_in(width)));
        }
        const isa::FloatFormat format = isa::format_of(texture_.channel_bytes == 2 ? isa::Type::F16 : isa::Type::F32);
        return std::bit_cast<u32>(
            static_cast<f32>(isa::decode(format, isa::encode(format, value, isa::Rounding::NearestAway))));
    }

    u32 border(u32 channel) const {
        const u32 bits = texture_.border[channel];
        if (texture_.kind != ChannelKind::Float && !texture_.normalises_values) return bits;
        return rounded(std::bit_cast<f32>(bits), 8 * texture_.channel_bytes);
    }

    const Texture& texture_;
    const std::byte* texels_;
};

template <class T>
std::array<T, 3> coordinates(const LaneOperands& lane) {
    const auto at = [&](std::size_t axis) { return std::bit_cast<T>(lane.source<u32>(kFirstCoordinate + axis)); };
    return {at(0), at(1), at(2)};
}

/// Returns false if the access must trap. A surface's x coordinate is in bytes.
bool find_in_surface(const Texture& surface, const isa::Modifiers& modifiers, const LaneOperands& lane) {
    const auto [x, y, z] = coordinates<s32>(lane);
    const s64 width = lane.source<u32>(kWidth);
    const std::array<s64, 3> given{x, y, surface.dimensions == 3 ? s64{z} : s64{lane.source<u32>(kLayer)}};
    const std::array<s64, 3> last{s64{surface.size[0]} * surface.texel_bytes() - width, surface.size[1] - 1,
                                  surface.size[2] - 1};
    std::array<s64, 3> at{};
    for (std::size_t axis = 0; axis < 3; ++axis) at[axis] = std::max<s64>(std::min(given[axis], last[axis]), 0);
    lane.set<u64>(0, surface.address + surface.offset_of(0, static_cast<u32>(at[1]), static_cast<u32>(at[2])) +
                         static_cast<u64>(at[0]));
    lane.set_predicate(1, at == given || modifiers.has(isa::Modifier::Clamp));
    return at == given || !modifiers.has(isa::Modifier::Trap);
}

void sample(const ir::Instruction& instruction, const Texture& texture, const Sampler& sampler,
            const LaneOperands& lane) {
    const Builtin builtin = instruction.builtin();
    const u32 layer = lane.source<u32>(kLayer);
    const Footprint footprint =
        instruction.modifiers.last_type == isa::Type::S32
            ? device::footprint(texture, layer, coordinates<s32>(lane))
            : device::footprint(texture, layer, coordinates<f32>(lane), builtin == Builtin::Gather);
    if (builtin == Builtin::FindTexel) {
        lane.set<u64>(0, texture.address + footprint.texels[0].offset.value_or(0));
        return lane.set_predicate(1, footprint.texels[0].offset.has_value());
    }
    constexpr std::array<u32, 4> kAnticlockwise{2, 3, 1, 0};
    for (u32 i = 0; i < 4; ++i) {
        lane.set<u32>(i, builtin == Builtin::Sample
                             ? sampler.blend(footprint, i)
                             : sampler.fetch(footprint.texels[kAnticlockwise[i]], lane.source<u32>(kChannel)));
    }
}

}  // namespace

void use_texture(const BytecodeOp& op, Warp& warp, isa::Registers registers, Mask active) {
    const ir::Instruction& instruction = *op.instruction;
    const bool wants_surface = instruction.builtin() == Builtin::FindInSurface;
    const u64* const objects = op.arguments.slots[instruction.results.size()].in<u64>(registers);
    Device& device = warp.block().device();
    while (active != 0) {
        const u64 object = objects[isa::first_lane(active)];
        const Mask together = isa::lanes_where(active, [&](unsigned lane) { return objects[lane] == object; });
        active &= ~together;
        const std::optional<Texture> texture = device.textures.find(object);
        const auto texels = texture ? device.memory.find(texture->address) : nullptr;
        if (!texels || texture->is_surface != wants_surface) {
            Fault fault = warp.fault(Fault::Kind::BadTexture, op, isa::first_lane(together));
            fault.address = object;
            throw fault;
        }
        const Sampler sampler(*texture, texels->host + (texture->address - texels->address));
        for (const unsigned lane : isa::Lanes(together)) {
            const LaneOperands operands(op, registers, lane);
            if (!wants_surface) {
                sample(instruction, *texture, sampler, operands);
            } else if (!find_in_surface(*texture, instruction.modifiers, operands)) {
                throw warp.fault(Fault::Kind::OutsideSurface, op, lane);
            }
        }
    }
}

}  // namespace simt::engine
