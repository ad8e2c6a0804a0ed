#include "device/sampling.hpp"

#include <algorithm>
#include <cmath>

namespace simt::device {
namespace {

using AddressMode = Texture::AddressMode;

constexpr s64 kWhole = Footprint::kWholeWeight;

s64 modulo(s64 value, s64 size) { return (value % size + size) % size; }

AddressMode address_mode(const Texture& texture, u32 axis) {
    if (texture.is_buffer) return AddressMode::Border;
    return texture.normalises_coordinates || texture.address_modes[axis] == AddressMode::Border
               ? texture.address_modes[axis]
               : AddressMode::Clamp;
}

std::optional<u32> inside(const Texture& texture, u32 axis, s64 index) {
    const s64 size = texture.size[axis];
    const AddressMode mode = address_mode(texture, axis);
    if (mode == AddressMode::Border && (index < 0 || index >= size)) return std::nullopt;
    if (mode == AddressMode::Wrap) return modulo(index, size);
    if (mode == AddressMode::Mirror) {
        index = modulo(index, 2 * size);
        return std::min(index, 2 * size - 1 - index);
    }
    return std::clamp<s64>(index, 0, size - 1);
}

std::optional<u64> offset_of(const Texture& texture, u32 layer, std::array<s64, 3> indices) {
    std::array<u32, 3> at{0, 0, std::min(layer, texture.size[2] - 1)};
    for (u32 axis = 0; axis < std::max(texture.dimensions, 2U); ++axis) {
        const std::optional<u32> index = inside(texture, axis, indices[axis]);
        if (!index) return std::nullopt;
        at[axis] = *index;
    }
    return texture.offset_of(at[0], at[1], at[2]);
}

}  // namespace

Footprint footprint(const Texture& texture, u32 layer, std::array<f32, 3> coordinates, bool gathers) {
    const bool blends = texture.filters_linearly || gathers;
    constexpr f64 kNormalisedSteps = 1 << 21;
    constexpr f64 kFar = 1e12;
    const u32 axes = std::max(texture.dimensions, 2U);  // A 1-D texture is read as a 2-D one at y = 0.
    std::array<s64, 3> first{};
    std::array<u32, 3> fractions{};
    for (u32 axis = 0; axis < axes; ++axis) {
        const f64 given = std::isnan(coordinates[axis]) ? 0 : coordinates[axis];
        const f64 scaled = std::floor(given * kNormalisedSteps) / kNormalisedSteps * texture.size[axis];
        const f64 at = std::clamp(texture.normalises_coordinates ? scaled : given, -kFar, kFar);
        auto fixed = static_cast<s64>(blends ? std::floor((at - 0.5) * kWhole + 0.5) : std::floor(at) * kWhole);
        if (!gathers && address_mode(texture, axis) == AddressMode::Clamp)
            fixed = std::clamp<s64>(fixed, 0, (texture.size[axis] - 1) * kWhole);
        fractions[axis] = static_cast<u32>(modulo(fixed, kWhole));
        first[axis] = (fixed - fractions[axis]) / kWhole;
    }
    Footprint result{.count = blends ? 1U << axes : 1};
    // The hardware splits the weights along z, then x, then y, rounding to whole 256ths each time.
    u32 split = 0;
    for (const u32 axis : {2U, 0U, 1U}) {
        if (!blends || axis >= axes) continue;
        for (u32 i = 0; i < result.count; ++i) {
            if ((i & ~split) != 0) continue;
            const bool ties_go_down = axis == 1 && i % 2 == 0;
            const u32 far = (result.texels[i].weight * fractions[axis] + kWhole / 2 - (ties_go_down ? 1 : 0)) / kWhole;
            result.texels[i | 1U << axis].weight = far;
            result.texels[i].weight -= far;
        }
        split |= 1U << axis;
    }
    for (u32 i = 0; i < result.count; ++i)
        result.texels[i].offset =
            offset_of(texture, layer, {first[0] + (i & 1), first[1] + (i >> 1 & 1), first[2] + (i >> 2)});
    return result;
}

Footprint footprint(const Texture& texture, u32 layer, std::array<s32, 3> indices) {
    Footprint result;
    result.texels[0].offset = offset_of(texture, layer, {indices[0], indices[1], indices[2]});
    return result;
}

}  // namespace simt::device
