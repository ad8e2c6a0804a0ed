// Compares a lambda launch from C++.
#include <cstdio>
#include <simt/simt.hpp>

int main() try {
    simt::use_backend(simt::Backend::Cuda);
    simt::Buffer<float> out(64);
    const auto sine = [] __device__(simt::Span<float> values) {
        values[threadIdx.x] = __sinf(threadIdx.x * 0.04F) + 2;
    };
    const simt::Comparison loose = simt::launch({.block = 64, .compare = true}, sine, out).comparison;
    const simt::Comparison strict =
        simt::launch({.block = 64, .compare = true, .tolerance = {0, 0.0, 0.0}}, sine, out).comparison;
    std::printf("%s %s\n", simt::name_of(loose.verdict), simt::name_of(strict.verdict));
} catch (const simt::Error& error) {
    std::printf("%s\n", error.what());
    return 3;
}
