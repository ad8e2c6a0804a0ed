// Texture and surface objects.
#include <fmt/core.h>

#include <bit>

#include "api/cudart/works.hpp"
#include "runtime/addresses.hpp"
#include "runtime/entry.hpp"
#include "support/text.hpp"

using namespace simt;
using namespace simt::runtime;
using device::Texture;

namespace {

void require_aligned(Context& context, u64 value, const std::string& attribute, std::string_view what) {
    const s64 alignment = context.device().attributes.at(attribute);
    if (value % static_cast<u64>(alignment) != 0)
        throw Misuse(cudaErrorInvalidValue, fmt::format("a texture's {} must be a multiple of {}", what, alignment));
}

Texture texels_in(Context& context, const cudaResourceDesc& resource) {
    if (resource.resType == cudaResourceTypeArray) return array_of(context, resource.res.array.array).texels;
    require(resource.resType == cudaResourceTypeLinear || resource.resType == cudaResourceTypePitch2D);
    const auto& rows = resource.res.pitch2D;
    Texture texture = texels_of(resource.res.linear.desc);
    texture.address = address_of(resource.res.linear.devPtr);
    require_aligned(context, texture.address, "TextureAlignment", "address");
    texture.is_buffer = resource.resType == cudaResourceTypeLinear;
    const u64 width = texture.is_buffer ? resource.res.linear.sizeInBytes / texture.texel_bytes() : rows.width;
    const u64 height = texture.is_buffer ? 1 : rows.height;
    require(width - 1 < INT_MAX && height - 1 < INT_MAX);
    texture.size = {static_cast<u32>(width), static_cast<u32>(height), 1};
    if (!texture.is_buffer) {
        texture.dimensions = 2;
        texture.row_pitch = rows.pitchInBytes;
        require_aligned(context, texture.row_pitch, "TexturePitchAlignment", "pitch");
        require_between<u64>(texture.row_pitch, width * texture.texel_bytes(), INT_MAX);
    }
    const auto range = context.backend().find(texture.address);
    if (!range || texture.bytes() > bytes_left(*range, texture.address))
        throw MemoryMisuse(
            bad_pointer_reason(context, texture.address,
                               fmt::format("does not start {} of device memory", counted(texture.bytes(), "byte"))));
    return texture;
}

void set_reading(Texture& texture, const cudaTextureDesc& reading) {
    if (reading.sRGB != 0)
        throw Failure(Failure::Kind::Unsupported, "cudaCreateTextureObject: simt has no sRGB textures");
    const bool is_float = texture.kind == Texture::ChannelKind::Float;
    const bool normalises = reading.readMode == cudaReadModeNormalizedFloat;
    texture.normalises_values = normalises && !is_float && texture.channel_bytes <= 2;
    texture.filters_linearly = reading.filterMode == cudaFilterModeLinear && !texture.is_buffer;
    if (texture.filters_linearly && !is_float && !texture.normalises_values)
        throw Misuse(cudaErrorInvalidFilterSetting,
                     "integers cannot be filtered, unless they are read as normalised floats");
    if (normalises && texture.channel_bytes > 2)
        throw Misuse(cudaErrorInvalidNormSetting, "only 8- and 16-bit integers can be read as normalised floats");
    if (texture.is_buffer) return;
    texture.normalises_coordinates = reading.normalizedCoords != 0;
    for (std::size_t axis = 0; axis < texture.address_modes.size(); ++axis) {
        require_between(reading.addressMode[axis], cudaAddressModeWrap, cudaAddressModeBorder);
        texture.address_modes[axis] = static_cast<Texture::AddressMode>(reading.addressMode[axis]);
    }
    texture.border = std::bit_cast<std::array<u32, 4>>(reading.borderColor);
}

}  // namespace

Texture simt::runtime::texels_of(const cudaChannelFormatDesc& format) {
    if (format.f > cudaChannelFormatKindNone)
        throw Failure(Failure::Kind::Unsupported, fmt::format("simt has no textures of channel kind {}", format.f));
    const u32 channels = format.w != 0 ? 4 : format.y != 0 ? 2 : 1;
    const bool is_even =
        format.y == (channels > 1 ? format.x : 0) && format.z == format.w && format.w == (channels > 2 ? format.x : 0);
    const bool is_sized = format.x == 32 || format.x == 16 || (format.x == 8 && format.f != cudaChannelFormatKindFloat);
    if (!is_even || !is_sized || format.f < 0 || format.f == cudaChannelFormatKindNone)
        throw Misuse(cudaErrorInvalidChannelDescriptor, "a texel has 1, 2 or 4 channels of 8, 16 or 32 bits each");
    return {.kind = static_cast<Texture::ChannelKind>(format.f),
            .channels = channels,
            .channel_bytes = static_cast<u32>(format.x / 8)};
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* reading, const cudaResourceViewDesc* view) {
    return device_call([&](Context& context) {
        if (view != nullptr)
            throw Failure(Failure::Kind::Unsupported, "cudaCreateTextureObject: simt has no resource views");
        Texture made = texels_in(context, result(resource));
        set_reading(made, result(reading));
        result(texture) = context.backend().create_texture(made);
    });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface, const cudaResourceDesc* resource) {
    return device_call([&](Context& context) {
        require(result(resource).resType == cudaResourceTypeArray);
        Texture made = texels_in(context, *resource);
        made.is_surface = true;
        result(surface) = context.backend().create_texture(made);
    });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
    return device_call([&](Context& context) {
        if (texture != 0) context.backend().destroy_texture(texture);
    });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) { return cudaDestroyTextureObject(surface); }
