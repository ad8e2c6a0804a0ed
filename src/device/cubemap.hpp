// The geometry of a cubemap, whose faces are ordered +x, -x, +y, -y, +z, -z.
#pragma once

#include <array>

#include "support/types.hpp"

namespace simt::device {

using Direction = std::array<f64, 3>;

/// A point in the plane of a face. The face itself spans 0 to 1 on both axes.
struct FacePoint {
    u32 face = 0;
    std::array<f64, 2> at{};
};

/// Where a direction from the centre meets the cube.
FacePoint face_point(Direction direction);
/// The inverse, for any point of the face's plane.
Direction direction_of(const FacePoint& point);
/// Where a direction meets the cube once the neighbouring faces are unfolded into the plane of `face`.
std::array<f64, 2> unfolded_point(u32 face, Direction direction);

}  // namespace simt::device
