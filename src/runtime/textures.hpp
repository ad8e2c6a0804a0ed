// Texture and surface objects.
#pragma once

#include <variant>

#include "device/texture.hpp"
#include "runtime/types.hpp"

namespace simt::runtime {

// A `format` is a Texture of which only the kind, count and size of the channels are set.

struct LinearResource {
    device::Texture format;
    Address address = 0;
    u64 bytes = 0;
};

struct PitchedResource {
    device::Texture format;
    Pitched rows;
    u64 width = 0;  ///< In texels.
    u64 height = 0;
};

/// The memory that a texture or surface reads.
using Resource = std::variant<ArrayId, MipmappedArrayId, LinearResource, PitchedResource>;

/// How the program asks for a texture to be read.
struct Sampling {
    std::array<device::Texture::AddressMode, 3> address_modes{};
    bool filters_linearly = false;
    bool reads_normalised = false;
    bool normalises_coordinates = false;
    bool is_srgb = false;
    bool is_seamless = false;
    std::array<f32, 4> border{};
    device::Texture::LevelSelection level_selection;
};

/// What an object was created from, which the program can read back.
struct TextureObject {
    Resource resource;
    std::optional<Sampling> sampling;  ///< A surface has none.
    u32 device = 0;
};

/// The widest texture over linear memory. The device attribute for it is deprecated, and gives too little.
u64 max_linear_texels(const device::Texture& format);

/// The resource's texels, with no sampling set. Throws a CallError if the device cannot read them as a texture.
device::Texture texels_of(Context& context, const Resource& resource);

// Both return the handle that kernels use.
u64 create_texture(Context& context, const Resource& resource, const Sampling& sampling);
u64 create_surface(Context& context, const Resource& resource);

// These serve surfaces too.
/// Throws a Misuse for a bad handle.
TextureObject find_texture(Context& context, u64 handle);
/// Waits for the kernels that may use it.
void destroy_texture(Context& context, u64 handle);

}  // namespace simt::runtime
