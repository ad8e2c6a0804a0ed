#include "device/cubemap.hpp"

#include <algorithm>
#include <cmath>

namespace simt::device {
namespace {

struct SignedAxis {
    u32 axis;
    f64 sign;
};

/// For each face: where its x and y axes point, and where it lies.
constexpr SignedAxis kFaceAxes[][3] = {
    {{2, -1}, {1, -1}, {0, 1}}, {{2, 1}, {1, -1}, {0, -1}}, {{0, 1}, {2, 1}, {1, 1}},
    {{0, 1}, {2, -1}, {1, -1}}, {{0, 1}, {1, -1}, {2, 1}},  {{0, -1}, {1, -1}, {2, -1}},
};

/// Scales a direction so that its largest component is 1 or -1. Components that become NaN count as 0.
Direction on_cube(Direction direction) {
    const f64 largest = std::fmax(std::fmax(std::abs(direction[0]), std::abs(direction[1])), std::abs(direction[2]));
    for (f64& component : direction) component = std::isnan(component / largest) ? 0 : component / largest;
    return direction;
}

Direction in_axes_of(u32 face, const Direction& direction) {
    Direction turned{};
    std::ranges::transform(kFaceAxes[face], turned.begin(),
                           [&](SignedAxis to) { return to.sign * direction[to.axis]; });
    return turned;
}

std::array<f64, 2> normalised(const Direction& turned) { return {(turned[0] + 1) / 2, (turned[1] + 1) / 2}; }

}  // namespace

FacePoint face_point(Direction direction) {
    direction = on_cube(direction);
    u32 major = 2;  // In a tie, the later axis wins.
    for (const u32 axis : {1U, 0U}) {
        if (std::abs(direction[axis]) > std::abs(direction[major])) major = axis;
    }
    const u32 face = 2 * major + (direction[major] < 0 ? 1 : 0);
    return {face, normalised(in_axes_of(face, direction))};
}

Direction direction_of(const FacePoint& point) {
    const Direction turned{2 * point.at[0] - 1, 2 * point.at[1] - 1, 1};
    Direction direction{};
    for (u32 i = 0; i < 3; ++i) direction[kFaceAxes[point.face][i].axis] = kFaceAxes[point.face][i].sign * turned[i];
    return direction;
}

std::array<f64, 2> unfolded_point(u32 face, Direction direction) {
    Direction turned = in_axes_of(face, on_cube(direction));
    f64& across_edge = turned[std::abs(turned[0]) >= std::abs(turned[1]) ? 0 : 1];
    across_edge += std::copysign(1 - turned[2], across_edge);
    return normalised(turned);
}

}  // namespace simt::device
