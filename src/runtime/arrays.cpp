#include "runtime/arrays.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "runtime/allocation.hpp"
#include "runtime/context.hpp"
#include "runtime/objects.hpp"
#include "support/text.hpp"

namespace simt::runtime {
namespace {

using device::Texture;

constexpr u64 kLongestSide = 1 << 17;

void require_aligned(Context& context, u64 value, const std::string& attribute, std::string_view what) {
    const s64 alignment = context.device().attributes.at(attribute);
    if (value % static_cast<u64>(alignment) != 0)
        throw Misuse(ErrorCode::InvalidValue, fmt::format("a texture's {} must be a multiple of {}", what, alignment));
}

void place(Context& context, Texture& texture, Address address, u64 width, u64 height) {
    require_aligned(context, address, "TextureAlignment", "address");
    require(width > 0 && width <= INT_MAX && height > 0 && height <= INT_MAX);
    texture.address = address;
    texture.size = {static_cast<u32>(width), static_cast<u32>(height), 1};
}

void require_allocated(Context& context, const Texture& texture) {
    const auto range = context.memory().find(texture.address);
    if (range && texture.bytes() <= range->bytes_from(texture.address)) return;
    throw MemoryMisuse(bad_pointer_reason(
        context, texture.address, fmt::format("does not start {} of device memory", counted(texture.bytes(), "byte"))));
}

}  // namespace

Pitched Array::box(u64 x, u64 y, u64 z, const Extent& extent) const {
    const auto fits = [](u64 first, u64 count, u64 size) { return first <= size && count <= size - first; };
    if (!fits(x, extent.width, texels.row_pitch) || !fits(y, extent.rows, texels.size[1]) ||
        !fits(z, extent.slices, texels.size[2])) {
        throw MemoryMisuse(fmt::format("the copy does not fit an array of {} of {}", counted(texels.size[1], "row"),
                                       counted(texels.row_pitch, "byte")));
    }
    return {texels.address + texels.offset_of(0, static_cast<u32>(y), static_cast<u32>(z)) + x, texels.row_pitch,
            texels.row_pitch * texels.size[1]};
}

void check_shape(const ArrayShape& shape) {
    require(shape.width > 0 && (shape.is_layered ? shape.depth > 0 : shape.height > 0 || shape.depth == 0));
    require(std::max({shape.width, shape.height, shape.depth}) <= kLongestSide);
}

ArrayId create_array(Context& context, const Texture& format, const ArrayShape& shape) {
    Array array{format, shape};
    const auto side = [](u64 size) { return static_cast<u32>(std::max<u64>(size, 1)); };
    array.texels.size = {side(shape.width), side(shape.height), side(shape.depth)};
    array.texels.dimensions = shape.depth > 0 && !shape.is_layered ? 3 : shape.height > 0 ? 2 : 1;
    array.texels.row_pitch = shape.width * format.texel_bytes();
    void* memory = nullptr;
    allocate(context, MemoryKind::Device, &memory, array.texels.bytes());
    array.texels.address = address_of(memory);
    const auto id = context.objects().new_id<ArrayId>();
    context.objects().arrays.set(id, array);
    return id;
}

void free_array(Context& context, ArrayId id) {
    const Address address = find_array(context, id).texels.address;
    context.objects().arrays.erase(id);
    free_memory(context, address, MemoryKind::Device);
}

Array find_array(Context& context, ArrayId id) {
    const std::optional<Array> array = context.objects().arrays.find(id);
    if (!array) throw Misuse(ErrorCode::InvalidHandle, "the array was never allocated, or has been freed");
    return *array;
}

Texture linear_texture(Context& context, Texture format, Address address, u64 bytes) {
    place(context, format, address, bytes / format.texel_bytes(), 1);
    format.is_buffer = true;
    require_allocated(context, format);
    return format;
}

Texture pitched_texture(Context& context, Texture format, Pitched rows, u64 width, u64 height) {
    place(context, format, rows.address, width, height);
    require_aligned(context, rows.row_pitch, "TexturePitchAlignment", "pitch");
    require(rows.row_pitch >= width * format.texel_bytes() && rows.row_pitch <= INT_MAX);
    format.dimensions = 2;
    format.row_pitch = rows.row_pitch;
    require_allocated(context, format);
    return format;
}

void set_sampling(Texture& texture, bool filters_linearly, bool reads_normalised) {
    const bool is_float = texture.kind == Texture::ChannelKind::Float;
    texture.normalises_values = reads_normalised && !is_float && texture.channel_bytes <= 2;
    texture.filters_linearly = filters_linearly && !texture.is_buffer;
    if (texture.filters_linearly && !is_float && !texture.normalises_values)
        throw Misuse(ErrorCode::InvalidFilterSetting,
                     "integers cannot be filtered, unless they are read as normalised floats");
    if (reads_normalised && texture.channel_bytes > 2)
        throw Misuse(ErrorCode::InvalidNormSetting, "only 8- and 16-bit integers can be read as normalised floats");
}

void destroy_texture(Context& context, u64 handle) {
    context.backend().wait(backend::WholeDevice{});
    context.memory().destroy_texture(handle);
}

}  // namespace simt::runtime
