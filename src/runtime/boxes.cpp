#include "runtime/boxes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/arrays.hpp"

namespace simt::runtime {

void require_row_fits(u64 width, u64 pitch, ErrorCode otherwise) {
    if (width > pitch) throw Misuse(otherwise, fmt::format("rows of {} bytes do not fit a pitch of {}", width, pitch));
}

void require_slice_fits(u64 rows, u64 height, ErrorCode otherwise) {
    if (rows > height) throw Misuse(otherwise, fmt::format("{} rows do not fit slices of {}", rows, height));
}

Pitched box_in(const PitchedMemory& memory, const Corner& corner, const Extent& extent) {
    if (extent.rows > 1 || extent.slices > 1) require_row_fits(extent.width, memory.row_pitch, ErrorCode::InvalidPitch);
    if (extent.slices > 1) require_slice_fits(extent.rows, memory.slice_rows, ErrorCode::InvalidPitch);
    if (memory.row_pitch != 0) require_row_fits(corner.x + extent.width, memory.row_pitch, ErrorCode::InvalidValue);
    if (memory.slice_rows != 0) require_slice_fits(corner.y + extent.rows, memory.slice_rows, ErrorCode::InvalidValue);
    const u64 slice_pitch = memory.row_pitch * memory.slice_rows;
    return {memory.address + corner.z * slice_pitch + corner.y * memory.row_pitch + corner.x, memory.row_pitch,
            slice_pitch};
}

Pitched box_in(Context& context, ArrayId array, const Corner& corner, const Extent& extent) {
    return find_array(context, array).box(corner.x, corner.y, corner.z, extent);
}

std::vector<ArrayPiece> pieces_of_run(Context& context, ArrayId id, Corner corner, Address memory, u64 bytes) {
    const Array array = find_array(context, id);
    const u64 row = array.row_bytes();
    array.box(corner.x, corner.y, 0, {0});  // Checks the start, which may be the end of a row.
    corner = {corner.x % row, corner.y + corner.x / row};
    std::vector<ArrayPiece> pieces;
    while (bytes > 0) {
        const Extent extent =
            corner.x == 0 && bytes >= row ? Extent{row, bytes / row} : Extent{std::min(bytes, row - corner.x)};
        pieces.push_back({array.box(corner.x, corner.y, 0, extent), {memory, row}, extent});
        memory += extent.width * extent.rows;
        bytes -= extent.width * extent.rows;
        corner = {0, corner.y + extent.rows};
    }
    return pieces;
}

}  // namespace simt::runtime
