// Three transposes. Global memory wants a warp's addresses side by side; shared memory wants them in different banks.
#include <simt/simt.hpp>

#include "example.hpp"

constexpr unsigned kSize = 256, kTile = 32;
using Input = simt::Span<const float>;
using Output = simt::Span<float>;

// Reads a tile by rows and writes it by rows, so that only shared memory is walked by columns.
template <unsigned Padding>
__device__ void transpose_tile(Input in, Output out) {
    __shared__ float tile[kTile][kTile + Padding];
    const unsigned left = blockIdx.x * kTile, top = blockIdx.y * kTile;
    tile[threadIdx.y][threadIdx.x] = in[(top + threadIdx.y) * kSize + left + threadIdx.x];
    __syncthreads();
    out[(left + threadIdx.y) * kSize + top + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

int main() {
    const auto matrix = random_values<float>(kSize * kSize, 1000);
    auto expected = matrix;
    for (unsigned i = 0; i < matrix.size(); ++i) expected[i % kSize * kSize + i / kSize] = matrix[i];

    const simt::Buffer<float> in(matrix);
    const auto run = [&](const char* name, auto kernel) {
        simt::Buffer<float> out(in.size());
        simt::launch({.grid = {kSize / kTile, kSize / kTile}, .block = {kTile, kTile}, .name = name}, kernel, in, out);
        check(name, out.to_vector() == expected);
    };

    // A warp reads one row, but writes to 32 different ones.
    run("naive", [] __device__(Input in, Output out) {
        const unsigned x = blockIdx.x * kTile + threadIdx.x, y = blockIdx.y * kTile + threadIdx.y;
        out[x * kSize + y] = in[y * kSize + x];
    });

    // A column of a 32 x 32 tile lies in one bank, so reading it takes 32 turns.
    run("tiled", [] __device__(Input in, Output out) { transpose_tile<0>(in, out); });

    // One spare element in each row spreads a column over all 32 banks.
    run("padded", [] __device__(Input in, Output out) { transpose_tile<1>(in, out); });
}
