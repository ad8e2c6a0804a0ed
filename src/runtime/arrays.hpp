// CUDA arrays, which are plain rows in device memory here, and the textures and surfaces that read memory.
#pragma once

#include "device/texture.hpp"
#include "runtime/types.hpp"

namespace simt::runtime {

/// An array as the program asks for it. Sizes count texels, and a dimension that is not used has size 0.
struct ArrayShape {
    u64 width = 0;
    u64 height = 0;
    u64 depth = 0;  ///< The number of layers, if it is layered.
    bool is_layered = false;
    unsigned flags = 0;  ///< These have no effect, but the program can read them back.
};

struct Array {
    device::Texture texels;
    ArrayShape shape;

    /// Where a box of the array begins. `x` and `extent.width` count bytes. Throws a Misuse if the box does not fit.
    Pitched box(u64 x, u64 y, u64 z, const Extent& extent) const;
};

// A `format` is a Texture of which only the kind, count and size of the channels are set.

/// Throws a CallError unless an array can have this shape.
void check_shape(const ArrayShape& shape);
/// The shape has passed check_shape().
ArrayId create_array(Context& context, const device::Texture& format, const ArrayShape& shape);
void free_array(Context& context, ArrayId id);
/// Throws a Misuse for a bad handle.
Array find_array(Context& context, ArrayId id);

// Textures over ordinary device memory. Both throw a CallError if the memory is misaligned or too small.
device::Texture linear_texture(Context& context, device::Texture format, Address address, u64 bytes);
device::Texture pitched_texture(Context& context, device::Texture format, Pitched rows, u64 width, u64 height);

/// Throws a Misuse if the texture's format does not allow linear filtering or normalised reads.
void set_sampling(device::Texture& texture, bool filters_linearly, bool reads_normalised);
/// Waits for the kernels that may use the texture or surface.
void destroy_texture(Context& context, u64 handle);

}  // namespace simt::runtime
