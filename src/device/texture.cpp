#include "device/texture.hpp"

#include <algorithm>

#include "device/array_layout.hpp"

namespace simt::device {

Texture Texture::level(u32 index) const {
    Texture result = *this;
    result.levels = 1;
    for (u32 i = 0; i < index; ++i) {
        result.address += result.offset_of(0, 0, result.size[2]);
        for (u32 axis = 0; axis < dimensions; ++axis) result.size[axis] = std::max(result.size[axis] / 2, 1U);
        result.row_pitch = array_row_pitch(u64{result.size[0]} * texel_bytes());
    }
    return result;
}

}  // namespace simt::device
