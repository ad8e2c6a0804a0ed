#include "device/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "device/cubemap.hpp"

namespace simt::device {
namespace {

using AddressMode = Texture::AddressMode;
using Indices = std::array<s64, 3>;

constexpr s64 kWhole = Footprint::kWholeWeight;

s64 modulo(s64 value, s64 size) { return (value % size + size) % size; }

bool is_empty(const Texture& texture) { return texture.size[0] == 0 || texture.size[1] == 0; }

/// A 1-D texture is read as a 2-D one at y = 0.
u32 axes_of(const Texture& texture) { return std::max(texture.dimensions, 2U); }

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

std::optional<u64> offset_of(const Texture& texture, u32 layer, Indices indices) {
    std::array<u32, 3> at{0, 0, std::min(layer, texture.size[2] - 1)};
    for (u32 axis = 0; axis < axes_of(texture); ++axis) {
        const std::optional<u32> index = inside(texture, axis, indices[axis]);
        if (!index) return std::nullopt;
        at[axis] = *index;
    }
    return texture.offset_of(at[0], at[1], at[2]);
}

/// A texel beyond one edge of a face is on the neighbouring face. Beyond a corner there is none.
std::optional<u64> seamless_offset_of(const Texture& cube, u32 layer, Indices indices) {
    const s64 side = cube.size[0];
    if (modulo(indices[0], side) != indices[0] && modulo(indices[1], side) != indices[1]) return std::nullopt;
    const auto centre = [&](u32 axis) { return (static_cast<f64>(indices[axis]) + 0.5) / cube.size[0]; };
    const FacePoint point = face_point(direction_of({layer % kCubeFaces, {centre(0), centre(1)}}));
    const auto index = [&](u32 axis) { return static_cast<u32>(point.at[axis] * cube.size[0]); };
    return cube.offset_of(index(0), index(1), layer - layer % kCubeFaces + point.face);
}

/// Three texels meet at a cube's corner, and they share the weight of the missing fourth.
void share_corner(std::span<Footprint::Texel> quad) {
    for (u32 i = 0; i < quad.size(); ++i) {
        if (quad[i].offset) continue;
        const u32 weight = std::exchange(quad[i].weight, 0);
        const u32 third = (weight + 1) / 3;
        quad[i ^ 1].weight += third;
        quad[i ^ 2].weight += third;
        quad[i ^ 3].weight += weight - 2 * third;
    }
}

/// A coordinate in 256ths of a texel. When texels are blended, it counts from the centre of the first.
s64 to_fixed(const Texture& texture, u32 axis, f64 coordinate, bool blends) {
    constexpr f64 kNormalisedSteps = 1 << 21;
    constexpr f64 kFar = 1e12;
    const AddressMode mode = address_mode(texture, axis);
    if (std::abs(coordinate) > 2 && (mode == AddressMode::Wrap || mode == AddressMode::Mirror))
        coordinate = std::fmod(coordinate, 2);
    if (std::isnan(coordinate)) coordinate = 0;
    if (texture.normalises_coordinates)
        coordinate = std::floor(coordinate * kNormalisedSteps) / kNormalisedSteps * texture.size[axis];
    const f64 at = std::clamp(coordinate, -kFar, kFar);
    return static_cast<s64>(blends ? std::floor((at - 0.5) * kWhole + 0.5) : std::floor(at) * kWhole);
}

/// The hardware splits the first texel's weight along z, then x, then y, rounding to whole 256ths each time.
void split_weight(std::span<Footprint::Texel> texels, const std::array<u32, 3>& fractions) {
    u32 split = 0;
    for (const u32 axis : {2U, 0U, 1U}) {
        if (1U << axis >= texels.size()) continue;
        for (u32 i = 0; i < texels.size(); ++i) {
            if ((i & ~split) != 0) continue;
            const bool ties_go_down = axis == 2 || (axis == 1 && i % 2 == 0);
            const u32 far = (texels[i].weight * fractions[axis] + kWhole / 2 - (ties_go_down ? 1 : 0)) / kWhole;
            texels[i | 1U << axis].weight = far;
            texels[i].weight -= far;
        }
        split |= 1U << axis;
    }
}

struct SamplePoint {
    u32 layer = 0;  ///< Each face of a cubemap counts as a layer.
    std::array<f64, 3> at{};
    bool gathers = false;
};

/// Adds the texels of one level, whose weights come to `weight`.
void add_level(Footprint& footprint, const Texture& texture, u32 index, const SamplePoint& point, u32 weight) {
    const Texture level = texture.level(index);
    const bool blends = level.filters_linearly || point.gathers;
    const bool is_seamless = level.is_seamless && blends;
    Indices first{};
    std::array<u32, 3> fractions{};
    for (u32 axis = 0; axis < axes_of(level); ++axis) {
        s64 fixed = to_fixed(level, axis, point.at[axis], blends);
        if (!point.gathers && !is_seamless && address_mode(level, axis) == AddressMode::Clamp)
            fixed = std::clamp<s64>(fixed, 0, (level.size[axis] - 1) * kWhole);
        fractions[axis] = static_cast<u32>(modulo(fixed, kWhole));
        first[axis] = (fixed - fractions[axis]) / kWhole;
    }
    const auto texels = std::span(footprint.texels).subspan(footprint.count, blends ? 1U << axes_of(level) : 1);
    footprint.count += static_cast<u32>(texels.size());
    texels[0].weight = weight;
    split_weight(texels, fractions);
    for (u32 i = 0; i < texels.size(); ++i) {
        const Indices indices{first[0] + (i & 1), first[1] + (i >> 1 & 1), first[2] + (i >> 2)};
        if (const auto offset = (is_seamless ? seamless_offset_of : offset_of)(level, point.layer, indices))
            texels[i].offset = level.address - texture.address + *offset;
    }
    if (is_seamless) share_corner(texels);
}

}  // namespace

Footprint footprint(const Texture& texture, u32 layer, Coordinates coordinates, f32 level_of_detail, bool gathers) {
    Footprint result;
    if (is_empty(texture)) return result;
    SamplePoint point{layer, {coordinates[0], coordinates[1], coordinates[2]}, gathers};
    if (texture.is_cubemap) {
        const auto [face, at] = face_point(point.at);
        point.layer = std::min(layer, texture.size[2] / kCubeFaces - 1) * kCubeFaces + face;
        point.at = {at[0], at[1]};
    }
    const LevelBlend levels = texture.levels == 1 ? LevelBlend{} : levels_for(texture, level_of_detail);
    add_level(result, texture, levels.first, point, Footprint::kWholeWeight - levels.next_weight);
    if (levels.next_weight > 0) add_level(result, texture, levels.first + 1, point, levels.next_weight);
    return result;
}

Footprint footprint(const Texture& texture, u32 layer, std::array<s32, 3> indices) {
    Footprint result;
    if (is_empty(texture)) return result;
    result.texels[result.count++] = {offset_of(texture, layer, {indices[0], indices[1], indices[2]}), kWhole};
    return result;
}

}  // namespace simt::device
