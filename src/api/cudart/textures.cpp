// Arrays, texture objects and surface objects.
#include <fmt/core.h>

#include "api/cudart/translate.hpp"
#include "runtime/arrays.hpp"

using namespace simt;
using namespace simt::cudart;
using device::Texture;

namespace {

constexpr std::pair<cudaChannelFormatKind, Texture::ChannelKind> kChannelKinds[] = {
    {cudaChannelFormatKindSigned, Texture::ChannelKind::Signed},
    {cudaChannelFormatKindUnsigned, Texture::ChannelKind::Unsigned},
    {cudaChannelFormatKindFloat, Texture::ChannelKind::Float},
};

constexpr std::pair<cudaTextureAddressMode, Texture::AddressMode> kAddressModes[] = {
    {cudaAddressModeWrap, Texture::AddressMode::Wrap},
    {cudaAddressModeClamp, Texture::AddressMode::Clamp},
    {cudaAddressModeMirror, Texture::AddressMode::Mirror},
    {cudaAddressModeBorder, Texture::AddressMode::Border},
};

Texture format_of(const cudaChannelFormatDesc& format) {
    const bool is_plain = std::ranges::any_of(kChannelKinds, [&](const auto& row) { return row.first == format.f; });
    // The toolkit has more kinds than our headers do: normalised, block-compressed and video formats.
    if (!is_plain && format.f != cudaChannelFormatKindNone && format.f >= 0)
        throw Failure(Failure::Kind::Unsupported, fmt::format("simt has no textures of channel kind {}", format.f));
    const u32 channels = format.w != 0 ? 4 : format.y != 0 ? 2 : 1;
    const bool are_equal =
        format.y == (channels > 1 ? format.x : 0) && format.z == format.w && format.w == (channels > 2 ? format.x : 0);
    const bool is_sized = format.x == 32 || format.x == 16 || (format.x == 8 && format.f != cudaChannelFormatKindFloat);
    if (!are_equal || !is_sized || !is_plain)
        throw Misuse(ErrorCode::InvalidChannelFormat, "a texel has 1, 2 or 4 channels of 8, 16 or 32 bits each");
    return {.kind = from_cuda(kChannelKinds, format.f),
            .channels = channels,
            .channel_bytes = static_cast<u32>(format.x / 8)};
}

cudaChannelFormatDesc channel_desc_of(const Texture& texels) {
    const auto bits = [&](u32 channel) {
        return static_cast<int>(channel < texels.channels ? texels.channel_bytes * 8 : 0);
    };
    return {bits(0), bits(1), bits(2), bits(3), to_cuda(kChannelKinds, texels.kind)};
}

Texture texture_over(Context& context, const cudaResourceDesc& resource) {
    if (resource.resType == cudaResourceTypeArray) return find_array(context, id_of(resource.res.array.array)).texels;
    if (resource.resType == cudaResourceTypeLinear) {
        const auto& linear = resource.res.linear;
        return linear_texture(context, format_of(linear.desc), address_of(linear.devPtr), linear.sizeInBytes);
    }
    require(resource.resType == cudaResourceTypePitch2D);
    const auto& rows = resource.res.pitch2D;
    return pitched_texture(context, format_of(rows.desc), {address_of(rows.devPtr), rows.pitchInBytes}, rows.width,
                           rows.height);
}

void apply(const cudaTextureDesc& sampling, Texture& texture) {
    if (sampling.sRGB != 0)
        throw Failure(Failure::Kind::Unsupported, "cudaCreateTextureObject: simt has no sRGB textures");
    set_sampling(texture, sampling.filterMode == cudaFilterModeLinear,
                 sampling.readMode == cudaReadModeNormalizedFloat);
    if (texture.is_buffer) return;
    texture.normalises_coordinates = sampling.normalizedCoords != 0;
    for (std::size_t axis = 0; axis < texture.address_modes.size(); ++axis)
        texture.address_modes[axis] = from_cuda(kAddressModes, sampling.addressMode[axis]);
    texture.border = std::bit_cast<std::array<u32, 4>>(sampling.borderColor);
}

}  // namespace

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
    return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width, size_t height,
                            unsigned flags) {
    return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                              unsigned flags) {
    return device_call([&](Context& context) {
        deref(array) = nullptr;
        if ((flags & ~(cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayTextureGather)) != 0)
            throw Failure(Failure::Kind::Unsupported, "cudaMalloc3DArray: simt has no cubemaps or sparse arrays");
        const ArrayShape shape{extent.width, extent.height, extent.depth, (flags & cudaArrayLayered) != 0, flags};
        check_shape(shape);
        *array = std::bit_cast<cudaArray_t>(create_array(context, format_of(deref(format)), shape));
    });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
    return device_call([&](Context& context) {
        if (array != nullptr) free_array(context, id_of(array));
    });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags, cudaArray_t array) {
    return device_call([&](Context& context) {
        const auto [texels, shape] = find_array(context, id_of(array));
        if (format != nullptr) *format = channel_desc_of(texels);
        if (extent != nullptr) *extent = {shape.width, shape.height, shape.depth};
        if (flags != nullptr) *flags = shape.flags;
    });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
    return device_call(
        [&](Context& context) { deref(format) = channel_desc_of(find_array(context, id_of(array)).texels); });
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling, const cudaResourceViewDesc* view) {
    return device_call([&](Context& context) {
        if (view != nullptr)
            throw Failure(Failure::Kind::Unsupported, "cudaCreateTextureObject: simt has no resource views");
        Texture made = texture_over(context, deref(resource));
        apply(deref(sampling), made);
        deref(texture) = context.memory().create_texture(made);
    });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface, const cudaResourceDesc* resource) {
    return device_call([&](Context& context) {
        require(deref(resource).resType == cudaResourceTypeArray);
        Texture made = texture_over(context, *resource);
        made.is_surface = true;
        deref(surface) = context.memory().create_texture(made);
    });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
    return device_call([&](Context& context) {
        if (texture != 0) destroy_texture(context, texture);
    });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) { return cudaDestroyTextureObject(surface); }
