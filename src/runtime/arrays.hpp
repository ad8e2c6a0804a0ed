// CUDA arrays and mipmapped arrays, which are padded rows in device memory here.
#pragma once

#include <vector>

#include "device/texture.hpp"
#include "runtime/types.hpp"

namespace simt::runtime {

/// An array as the program asks for it. Sizes count texels, and a dimension that is not used has size 0.
struct ArrayShape {
    /// Both of CUDA's APIs give the flags these values.
    enum Flag : unsigned { Layered = 1, SurfaceLoadStore = 2, Cubemap = 4, TextureGather = 8 };

    u64 width = 0;
    u64 height = 0;
    u64 depth = 0;  ///< The number of layers, if it is layered. Each face of a cubemap counts as one.
    unsigned flags = 0;

    bool has(Flag flag) const { return (flags & flag) != 0; }
};

struct Array {
    device::Texture texels;
    ArrayShape shape;
    bool is_level = false;  ///< It belongs to a mipmapped array, and is freed with that.

    u64 row_bytes() const { return shape.width * texels.texel_bytes(); }
    /// Where a box of the array begins. `x` and `extent.width` count bytes. Throws a Misuse if the box does not fit.
    Pitched box(u64 x, u64 y, u64 z, const Extent& extent) const;
};

struct MipmappedArray {
    device::Texture texels;
    std::vector<ArrayId> levels;
};

// A `format` is a Texture of which only the kind, count and size of the channels are set.

/// Throws a CallError unless the device can have an array of this shape.
void check_shape(const Context& context, const ArrayShape& shape);
/// Checks the shape too.
ArrayId create_array(Context& context, const device::Texture& format, const ArrayShape& shape);
void free_array(Context& context, ArrayId id);
/// Throws a Misuse for a bad handle.
Array find_array(Context& context, ArrayId id);

/// Checks the shape too. `levels` is clamped to the number that the shape can have.
MipmappedArrayId create_mipmapped_array(Context& context, const device::Texture& format, const ArrayShape& shape,
                                        u32 levels);
void free_mipmapped_array(Context& context, MipmappedArrayId id);
/// Throws a Misuse for a bad handle.
MipmappedArray find_mipmapped_array(Context& context, MipmappedArrayId id);
/// Throws a Misuse if there is no such level.
ArrayId mipmap_level(Context& context, MipmappedArrayId id, u32 level);

}  // namespace simt::runtime
