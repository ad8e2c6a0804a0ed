#include <simt/simt.hpp>

int device_count();

int main() {
    simt::Buffer<int> squares(64);
    simt::launch(
        {.grid = 1, .block = 64}, [] __device__(simt::Span<int> out) { out[threadIdx.x] = threadIdx.x * threadIdx.x; },
        squares);
    return squares.to_vector()[9] == 81 && device_count() == 1 ? 0 : 1;
}
