// Where the two sides of a 2D or 3D copy lie.
#pragma once

#include "runtime/types.hpp"

namespace simt::runtime {

/// The first byte of a box: `x` counts bytes, `y` rows and `z` slices.
struct Corner {
    u64 x = 0;
    u64 y = 0;
    u64 z = 0;
};

/// Host or device memory that is divided into rows and slices.
struct PitchedMemory {
    Address address = 0;
    u64 row_pitch = 0;
    u64 slice_rows = 0;
};

// Both throw a Misuse with the code `otherwise`, which differs from one of CUDA's calls to the next.
void require_row_fits(u64 width, u64 pitch, ErrorCode otherwise);
void require_slice_fits(u64 rows, u64 height, ErrorCode otherwise);

/// Where a box of `extent` begins. Throws a Misuse if it does not fit. A box of one row needs no pitch, and one of a
/// single slice needs no `slice_rows`.
Pitched box_in(const PitchedMemory& memory, const Corner& corner, const Extent& extent);
Pitched box_in(Context& context, ArrayId array, const Corner& corner, const Extent& extent);

/// A box of an array, and where its bytes lie in the linear memory on the other side of a copy.
struct ArrayPiece {
    Pitched in_array;
    Pitched in_memory;
    Extent extent;
};

/// Divides a run of bytes that goes on from the end of one row of an array into the next. Throws a Misuse if it does
/// not fit.
std::vector<ArrayPiece> pieces_of_run(Context& context, ArrayId id, Corner corner, Address memory, u64 bytes);

}  // namespace simt::runtime
