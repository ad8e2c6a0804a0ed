// A tiled matrix product: a block loads each element once into shared memory, where 16 threads use it.
#include <simt/simt.hpp>

#include "example.hpp"

constexpr int kTile = 16;

int main() {
    const int n = 100;  // Not a multiple of the tile, so the edges need care.
    const auto a = random_values<float>(n * n, 10), b = random_values<float>(n * n, 10);

    const auto multiply = [n] __device__(simt::Span<const float> a, simt::Span<const float> b, simt::Span<float> c) {
        __shared__ float a_tile[kTile][kTile], b_tile[kTile][kTile];
        const int x = threadIdx.x, y = threadIdx.y;
        const int column = blockIdx.x * kTile + x, row = blockIdx.y * kTile + y;
        float sum = 0;
        for (int start = 0; start < n; start += kTile) {
            a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
            b_tile[y][x] = start + y < n && column < n ? b[(start + y) * n + column] : 0;
            __syncthreads();  // Nobody reads the tiles before they are full,
            for (int k = 0; k < kTile; ++k) sum += a_tile[y][k] * b_tile[k][x];
            __syncthreads();  // and nobody refills them while they are being read.
        }
        if (row < n && column < n) c[row * n + column] = sum;
    };

    const int tiles = (n + kTile - 1) / kTile;
    simt::Buffer<float> c(n * n);
    simt::launch({.grid = {tiles, tiles}, .block = {kTile, kTile}}, multiply, simt::Buffer(a), simt::Buffer(b), c);

    std::vector<float> expected(n * n);
    for (int i = 0; i < n * n; ++i) {
        for (int k = 0; k < n; ++k) expected[i] += a[i / n * n + k] * b[k * n + i % n];
    }
    check("tiled product", c.to_vector() == expected);
}
