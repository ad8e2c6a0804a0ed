#include "runtime/textures.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/context.hpp"
#include "runtime/objects.hpp"
#include "support/overloaded.hpp"

namespace simt::runtime {
namespace {

using device::Texture;

u64 attribute(const Context& context, const std::string& name) {
    return static_cast<u64>(context.device().attributes.at(name));
}

void require_aligned(const Context& context, u64 value, const std::string& alignment, std::string_view what) {
    if (const u64 unit = attribute(context, alignment); value % unit != 0)
        throw Misuse(ErrorCode::InvalidValue, fmt::format("a texture's {} must be a multiple of {}", what, unit));
}

u32 at_most(u64 most, u64 value, std::string_view what) {
    if (value > most)
        throw Misuse(ErrorCode::InvalidValue, fmt::format("a texture's {} is {}; the limit is {}", what, value, most));
    return static_cast<u32>(value);
}

/// As on a GPU, the memory need not be allocated. It is a kernel's fault to fetch from a part that is not.
Texture placed(const Context& context, Texture format, Address address) {
    if (address == 0) throw MemoryMisuse("the texture's memory is a null pointer");
    require_aligned(context, address, "TextureAlignment", "address");
    format.address = address;
    return format;
}

Texture linear_texels(Context& context, const LinearResource& linear) {
    Texture texels = placed(context, linear.format, linear.address);
    texels.size[0] = at_most(max_linear_texels(texels), linear.bytes / texels.texel_bytes(), "width");
    texels.is_buffer = true;
    return texels;
}

Texture pitched_texels(Context& context, const PitchedResource& pitched) {
    Texture texels = placed(context, pitched.format, pitched.rows.address);
    require_aligned(context, pitched.rows.row_pitch, "TexturePitchAlignment", "pitch");
    texels.size[0] = at_most(attribute(context, "MaxTexture2DLinearWidth"), pitched.width, "width");
    texels.size[1] = at_most(attribute(context, "MaxTexture2DLinearHeight"), pitched.height, "height");
    texels.row_pitch = at_most(attribute(context, "MaxTexture2DLinearPitch"), pitched.rows.row_pitch, "pitch");
    texels.dimensions = 2;
    return texels;
}

void require_readable_as(const Texture& texels, const Sampling& sampling) {
    if (sampling.is_srgb) throw Failure(Failure::Kind::Unsupported, "simt has no sRGB textures");
    if (sampling.is_seamless && !texels.is_cubemap)
        throw Misuse(ErrorCode::InvalidValue, "only a cubemap can be seamless");
    const bool is_float = texels.kind == Texture::ChannelKind::Float;
    const bool can_normalise = !is_float && texels.channel_bytes <= 2;
    if (sampling.filters_linearly && !is_float && !(sampling.reads_normalised && can_normalise))
        throw Misuse(ErrorCode::InvalidFilterSetting,
                     "integers cannot be filtered, unless they are read as normalised floats");
    if (sampling.reads_normalised && !can_normalise)
        throw Misuse(ErrorCode::InvalidNormSetting, "only 8- and 16-bit integers can be read as normalised floats");
}

u64 add_object(Context& context, const Texture& texture, const TextureObject& object) {
    const u64 handle = context.memory().create_texture(texture);
    context.objects().textures.set(handle, object);
    return handle;
}

}  // namespace

u64 max_linear_texels(const Texture& format) {
    constexpr u64 kMaxTexels = u64{1} << 30;
    constexpr u64 kMaxBytes = u64{1} << 32;
    return std::min(kMaxTexels, kMaxBytes / format.texel_bytes());
}

Texture texels_of(Context& context, const Resource& resource) {
    return std::visit(Overloaded{[&](ArrayId id) { return find_array(context, id).texels; },
                                 [&](MipmappedArrayId id) { return find_mipmapped_array(context, id).texels; },
                                 [&](const LinearResource& linear) { return linear_texels(context, linear); },
                                 [&](const PitchedResource& pitched) { return pitched_texels(context, pitched); }},
                      resource);
}

u64 create_texture(Context& context, const Resource& resource, const Sampling& sampling) {
    Texture texture = texels_of(context, resource);
    require_readable_as(texture, sampling);
    texture.normalises_values = sampling.reads_normalised;
    if (!texture.is_buffer) {
        texture.filters_linearly = sampling.filters_linearly;
        texture.normalises_coordinates =
            sampling.normalises_coordinates || texture.is_cubemap || std::holds_alternative<MipmappedArrayId>(resource);
        texture.is_seamless = sampling.is_seamless;
        texture.address_modes = sampling.address_modes;
        if (sampling.is_seamless) texture.address_modes.fill(Texture::AddressMode::Clamp);
        texture.border = std::bit_cast<std::array<u32, 4>>(sampling.border);
        texture.level_selection = sampling.level_selection;
    }
    Sampling kept = sampling;
    if (std::ranges::count(kept.address_modes, Texture::AddressMode::Border) == 0) kept.border = {};
    return add_object(context, texture, {resource, kept, context.ordinal()});
}

u64 create_surface(Context& context, const Resource& resource) {
    if (!std::holds_alternative<ArrayId>(resource))
        throw Misuse(ErrorCode::InvalidValue, "a surface needs an array, or one level of a mipmapped array");
    Texture surface = texels_of(context, resource);
    surface.is_surface = true;
    return add_object(context, surface, {resource, std::nullopt, context.ordinal()});
}

TextureObject find_texture(Context& context, u64 handle) {
    const std::optional<TextureObject> object = context.objects().textures.find(handle);
    if (!object)
        throw Misuse(ErrorCode::InvalidValue, "the texture or surface object was never created, or has been destroyed");
    return *object;
}

void destroy_texture(Context& context, u64 handle) {
    context.backend().wait(backend::WholeDevice{});
    context.memory().destroy_texture(handle);
    context.objects().textures.erase(handle);
}

}  // namespace simt::runtime
