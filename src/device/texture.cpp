#include "device/texture.hpp"

#include <algorithm>
#include <cmath>

namespace simt::device {
namespace {

using Edge = Texture::Edge;

constexpr s64 kWhole = Footprint::kWholeWeight;

s64 modulo(s64 value, s64 size) { return (value % size + size) % size; }

std::optional<u32> inside(const Texture& texture, u32 axis, s64 index) {
    const s64 size = texture.size[axis];
    const Edge edge = texture.is_buffer ? Edge::Border : texture.edges[axis];
    if (edge == Edge::Border && (index < 0 || index >= size)) return std::nullopt;
    if (edge == Edge::Wrap && texture.normalises_coordinates) return modulo(index, size);
    if (edge == Edge::Mirror && texture.normalises_coordinates) {
        index = modulo(index, 2 * size);
        return std::min(index, 2 * size - 1 - index);
    }
    return std::clamp<s64>(index, 0, size - 1);
}

std::optional<u64> offset_of(const Texture& texture, u32 layer, std::array<s64, 3> indices) {
    std::array<u32, 3> at{0, 0, std::min(layer, texture.size[2] - 1)};
    for (u32 axis = 0; axis < texture.dimensions; ++axis) {
        const std::optional<u32> index = inside(texture, axis, indices[axis]);
        if (!index) return std::nullopt;
        at[axis] = *index;
    }
    return texture.offset_of(at[0], at[1], at[2]);
}

u32 share(u32 weight, u32 fraction) { return (weight * fraction + kWhole / 2) / kWhole; }

}  // namespace

Footprint footprint(const Texture& texture, u32 layer, std::array<f32, 3> coordinates, bool blends) {
    constexpr f64 kFar = 1e12;
    std::array<s64, 3> first{};
    std::array<u32, 3> fractions{};
    for (u32 axis = 0; axis < texture.dimensions; ++axis) {
        const f64 given = std::isnan(coordinates[axis]) ? 0 : coordinates[axis];
        const f64 at = std::clamp(given * (texture.normalises_coordinates ? texture.size[axis] : 1), -kFar, kFar);
        const auto fixed = static_cast<s64>(blends ? std::floor((at - 0.5) * kWhole + 0.5) : std::floor(at) * kWhole);
        fractions[axis] = static_cast<u32>(modulo(fixed, kWhole));
        first[axis] = (fixed - fractions[axis]) / kWhole;
    }
    Footprint result{.count = blends ? 1U << texture.dimensions : 1};
    for (u32 axis = 0; blends && axis < texture.dimensions; ++axis) {
        for (u32 i = 0; i < 1U << axis; ++i) {
            const u32 far = share(result.texels[i].weight, fractions[axis]);
            result.texels[i + (1U << axis)].weight = far;
            result.texels[i].weight -= far;
        }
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
