// Arrays, mipmapped arrays, texture objects and surface objects. Their descriptions differ from the runtime API's.
#include "runtime/arrays.hpp"

#include <fmt/core.h>

#include "api/driver/forward.hpp"
#include "runtime/textures.hpp"
#include "support/overloaded.hpp"

using namespace simt;
using namespace simt::driver;
using cudart::to_cuda;
using device::Texture;

namespace {

using Channel = std::pair<Texture::ChannelKind, u32>;  // Its kind and its bytes.

constexpr std::pair<CUarray_format, Channel> kFormats[] = {
    {CU_AD_FORMAT_UNSIGNED_INT8, {Texture::ChannelKind::Unsigned, 1}},
    {CU_AD_FORMAT_UNSIGNED_INT16, {Texture::ChannelKind::Unsigned, 2}},
    {CU_AD_FORMAT_UNSIGNED_INT32, {Texture::ChannelKind::Unsigned, 4}},
    {CU_AD_FORMAT_SIGNED_INT8, {Texture::ChannelKind::Signed, 1}},
    {CU_AD_FORMAT_SIGNED_INT16, {Texture::ChannelKind::Signed, 2}},
    {CU_AD_FORMAT_SIGNED_INT32, {Texture::ChannelKind::Signed, 4}},
    {CU_AD_FORMAT_HALF, {Texture::ChannelKind::Float, 2}},
    {CU_AD_FORMAT_FLOAT, {Texture::ChannelKind::Float, 4}},
};

constexpr std::pair<CUaddress_mode, Texture::AddressMode> kAddressModes[] = {
    {CU_TR_ADDRESS_MODE_WRAP, Texture::AddressMode::Wrap},
    {CU_TR_ADDRESS_MODE_CLAMP, Texture::AddressMode::Clamp},
    {CU_TR_ADDRESS_MODE_MIRROR, Texture::AddressMode::Mirror},
    {CU_TR_ADDRESS_MODE_BORDER, Texture::AddressMode::Border},
};

constexpr std::pair<CUfilter_mode, bool> kIsLinear[] = {{CU_TR_FILTER_MODE_POINT, false},
                                                        {CU_TR_FILTER_MODE_LINEAR, true}};

Texture format_of(CUarray_format format, unsigned channels) {
    // The later formats are normalised, block-compressed and video ones.
    if (format > CU_AD_FORMAT_FLOAT)
        throw Failure(Failure::Kind::Unsupported,
                      fmt::format("simt has no arrays of format {:#x}", static_cast<int>(format)));
    if (channels != 1 && channels != 2 && channels != 4)
        throw Misuse(ErrorCode::InvalidValue, "a texel has 1, 2 or 4 channels");
    const auto [kind, bytes] = from_cuda(kFormats, format);
    return {.kind = kind, .channels = channels, .channel_bytes = bytes};
}

CUarray_format array_format_of(const Texture& texels) {
    return to_cuda(kFormats, Channel{texels.kind, texels.channel_bytes});
}

ArrayShape shape_of(const CUDA_ARRAY3D_DESCRIPTOR& array) {
    return {array.Width, array.Height, array.Depth, array.Flags};
}

CUDA_ARRAY3D_DESCRIPTOR descriptor_of(const Array& array) {
    const ArrayShape& shape = array.shape;
    return {shape.width, shape.height, shape.depth, array_format_of(array.texels), array.texels.channels, shape.flags};
}

Resource resource_of(const CUDA_RESOURCE_DESC& resource) {
    const auto& linear = resource.res.linear;
    const auto& rows = resource.res.pitch2D;
    switch (resource.resType) {
        case CU_RESOURCE_TYPE_ARRAY: return id_of(resource.res.array.hArray);
        case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
            return std::bit_cast<MipmappedArrayId>(resource.res.mipmap.hMipmappedArray);
        case CU_RESOURCE_TYPE_LINEAR:
            return LinearResource{format_of(linear.format, linear.numChannels), linear.devPtr, linear.sizeInBytes};
        case CU_RESOURCE_TYPE_PITCH2D:
            return PitchedResource{
                format_of(rows.format, rows.numChannels), {rows.devPtr, rows.pitchInBytes}, rows.width, rows.height};
    }
    throw_error(ErrorCode::InvalidValue);
}

CUDA_RESOURCE_DESC descriptor_of(const Resource& resource) {
    return std::visit(
        Overloaded{
            [](ArrayId id) -> CUDA_RESOURCE_DESC {
                return {CU_RESOURCE_TYPE_ARRAY, {.array = {std::bit_cast<CUarray>(id)}}};
            },
            [](MipmappedArrayId id) -> CUDA_RESOURCE_DESC {
                return {CU_RESOURCE_TYPE_MIPMAPPED_ARRAY, {.mipmap = {std::bit_cast<CUmipmappedArray>(id)}}};
            },
            [](const LinearResource& r) -> CUDA_RESOURCE_DESC {
                return {CU_RESOURCE_TYPE_LINEAR,
                        {.linear = {r.address, array_format_of(r.format), r.format.channels, r.bytes}}};
            },
            [](const PitchedResource& r) -> CUDA_RESOURCE_DESC {
                return {CU_RESOURCE_TYPE_PITCH2D,
                        {.pitch2D = {r.rows.address, array_format_of(r.format), r.format.channels, r.width, r.height,
                                     r.rows.row_pitch}}};
            },
        },
        resource);
}

/// The driver reads small integers as normalised floats unless it is told not to.
bool is_normalised_by_default(const Texture& texels) {
    return texels.kind != Texture::ChannelKind::Float && texels.channel_bytes < 4;
}

Sampling sampling_of(const CUDA_TEXTURE_DESC& desc, const Texture& texels) {
    const auto has = [&](unsigned flag) { return (desc.flags & flag) != 0; };
    Sampling sampling{.filters_linearly = from_cuda(kIsLinear, desc.filterMode),
                      .reads_normalised = is_normalised_by_default(texels) && !has(CU_TRSF_READ_AS_INTEGER),
                      .normalises_coordinates = has(CU_TRSF_NORMALIZED_COORDINATES),
                      .is_srgb = has(CU_TRSF_SRGB),
                      .is_seamless = has(CU_TRSF_SEAMLESS_CUBEMAP),
                      .border = std::to_array(desc.borderColor),
                      .level_selection = {.filters_linearly = from_cuda(kIsLinear, desc.mipmapFilterMode),
                                          .optimises_trilinear = !has(CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION),
                                          .bias = desc.mipmapLevelBias,
                                          .min = desc.minMipmapLevelClamp,
                                          .max = desc.maxMipmapLevelClamp,
                                          .max_anisotropy = desc.maxAnisotropy}};
    for (std::size_t axis = 0; axis < sampling.address_modes.size(); ++axis)
        sampling.address_modes[axis] = from_cuda(kAddressModes, desc.addressMode[axis]);
    return sampling;
}

CUDA_TEXTURE_DESC descriptor_of(const Sampling& sampling, const Texture& texels) {
    const Texture::LevelSelection& levels = sampling.level_selection;
    const auto flag = [](unsigned bit, bool is_set) { return is_set ? bit : 0; };
    CUDA_TEXTURE_DESC desc{
        .filterMode = to_cuda(kIsLinear, sampling.filters_linearly),
        .flags = flag(CU_TRSF_READ_AS_INTEGER, is_normalised_by_default(texels) && !sampling.reads_normalised) |
                 flag(CU_TRSF_NORMALIZED_COORDINATES, sampling.normalises_coordinates) |
                 flag(CU_TRSF_SRGB, sampling.is_srgb) |
                 flag(CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION, !levels.optimises_trilinear) |
                 flag(CU_TRSF_SEAMLESS_CUBEMAP, sampling.is_seamless),
        .maxAnisotropy = levels.max_anisotropy,
        .mipmapFilterMode = to_cuda(kIsLinear, levels.filters_linearly),
        .mipmapLevelBias = levels.bias,
        .minMipmapLevelClamp = levels.min,
        .maxMipmapLevelClamp = levels.max};
    for (std::size_t axis = 0; axis < sampling.address_modes.size(); ++axis)
        desc.addressMode[axis] = to_cuda(kAddressModes, sampling.address_modes[axis]);
    std::ranges::copy(sampling.border, desc.borderColor);
    return desc;
}

}  // namespace

CUresult cuArray3DCreate_v2(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* descriptor) {
    return context_call([&](Context& context) {
        context.check();
        require(array != nullptr && descriptor != nullptr);
        *array = std::bit_cast<CUarray>(
            create_array(context, format_of(descriptor->Format, descriptor->NumChannels), shape_of(*descriptor)));
    });
}

CUresult cuArrayCreate_v2(CUarray* array, const CUDA_ARRAY_DESCRIPTOR* flat) {
    if (flat == nullptr) return cuArray3DCreate_v2(array, nullptr);
    const CUDA_ARRAY3D_DESCRIPTOR descriptor{flat->Width, flat->Height, 0, flat->Format, flat->NumChannels};
    return cuArray3DCreate_v2(array, &descriptor);
}

CUresult cuArray3DGetDescriptor_v2(CUDA_ARRAY3D_DESCRIPTOR* descriptor, CUarray array) {
    return driver_call([&](Context& context) { deref(descriptor) = descriptor_of(find_array(context, id_of(array))); });
}

CUresult cuArrayGetDescriptor_v2(CUDA_ARRAY_DESCRIPTOR* flat, CUarray array) {
    return driver_call([&](Context& context) {
        const CUDA_ARRAY3D_DESCRIPTOR descriptor = descriptor_of(find_array(context, id_of(array)));
        deref(flat) = {descriptor.Width, descriptor.Height, descriptor.Format, descriptor.NumChannels};
    });
}

CUresult cuArrayDestroy(CUarray array) {
    return driver_call([&](Context& context) { free_array(context, id_of(array)); });
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray* mipmap, const CUDA_ARRAY3D_DESCRIPTOR* descriptor, unsigned levels) {
    return context_call([&](Context& context) {
        context.check();
        require(mipmap != nullptr && descriptor != nullptr);
        *mipmap = std::bit_cast<CUmipmappedArray>(create_mipmapped_array(
            context, format_of(descriptor->Format, descriptor->NumChannels), shape_of(*descriptor), levels));
    });
}

SIMT_FORWARD(driver_call, cuMipmappedArrayGetLevel, cudaGetMipmappedArrayLevel, 3)
SIMT_FORWARD(driver_call, cuMipmappedArrayDestroy, cudaFreeMipmappedArray, 1)

CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t* texels, CUarray_format format, unsigned channels, CUdevice device) {
    return driver_call([&](Context&) {
        context_of(device);  // Only to check it.
        deref(texels) = max_linear_texels(format_of(format, channels));
    });
}

CUresult cuTexObjectCreate(CUtexObject* texture, const CUDA_RESOURCE_DESC* resource, const CUDA_TEXTURE_DESC* sampling,
                           const CUDA_RESOURCE_VIEW_DESC* view) {
    return context_call([&](Context& context) {
        if (view != nullptr) throw Failure(Failure::Kind::Unsupported, "cuTexObjectCreate: simt has no resource views");
        require(texture != nullptr);
        const Resource source = resource_of(deref(resource));
        *texture = create_texture(context, source, sampling_of(deref(sampling), texels_of(context, source)));
    });
}

CUresult cuSurfObjectCreate(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource) {
    return context_call([&](Context& context) {
        require(surface != nullptr);
        *surface = create_surface(context, resource_of(deref(resource)));
    });
}

CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUtexObject texture) {
    return context_call(
        [&](Context& context) { deref(resource) = descriptor_of(find_texture(context, texture).resource); });
}

CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUsurfObject surface) {
    return cuTexObjectGetResourceDesc(resource, surface);
}

CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC* sampling, CUtexObject texture) {
    return context_call([&](Context& context) {
        const TextureObject object = find_texture(context, texture);
        require(object.sampling.has_value());
        deref(sampling) = descriptor_of(*object.sampling, texels_of(context, object.resource));
    });
}

SIMT_FORWARD(context_call, cuTexObjectDestroy, cudaDestroyTextureObject, 1)
SIMT_FORWARD(context_call, cuSurfObjectDestroy, cudaDestroySurfaceObject, 1)
