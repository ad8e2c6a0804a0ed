// A grid-stride loop: a grid of any size covers an array of any length.
#include <simt/simt.hpp>

#include "example.hpp"

int main() {
    const float scale = 3;
    const auto input = random_values<float>(100'003, 100);
    auto expected = input;
    for (float& value : expected) value *= scale;

    const auto multiply = [scale] __device__(simt::Span<float> values) {
        // Each step is the width of the whole grid, so a warp's lanes always touch neighbouring elements.
        const unsigned stride = gridDim.x * blockDim.x;
        for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < values.size(); i += stride) values[i] *= scale;
    };

    simt::Buffer<float> values(input);
    simt::launch({.grid = 1, .block = 32}, multiply, values);
    check("one warp", values.to_vector() == expected);

    values.assign(input);
    simt::launch({.grid = 1000, .block = 256}, multiply, values);
    check("more threads than elements", values.to_vector() == expected);
}
