#pragma once

#include "support/types.hpp"

namespace simt::device {

/// The rows of an array are padded, so that the widest surface access is aligned in each of them.
constexpr u64 array_row_pitch(u64 row_bytes) { return align_up<u64>(row_bytes, 16); }

}  // namespace simt::device
