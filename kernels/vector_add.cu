// The first kernel: one thread for each element.
#include <cstdio>
#include <simt/simt.hpp>

int main() {
    const auto add = [] __device__(simt::Span<const float> a, simt::Span<const float> b, simt::Span<float> sum) {
        const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
        sum[i] = a[i] + b[i];
    };
    simt::Buffer<float> a(1024, 1.5f), b(1024, 2.0f), sum(1024);
    simt::launch({.grid = 4, .block = 256}, add, a, b, sum);
    std::printf("1.5 + 2 = %g in 1024 threads\n", sum.at(1023));
    return sum.to_vector() == std::vector<float>(1024, 3.5f) ? 0 : 1;
}
