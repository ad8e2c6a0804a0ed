// A histogram with atomics. Each block counts in shared memory, sized at launch, and adds to the global bins once.
#include <simt/simt.hpp>

#include "example.hpp"

int main() {
    const unsigned bin_count = 200;
    const auto samples = random_values<unsigned char>(100'000, bin_count);

    const auto count = [] __device__(simt::Span<const unsigned char> samples, simt::Span<unsigned> bins) {
        const simt::Span<unsigned> own_bins = simt::dynamic_shared<unsigned>();
        for (unsigned bin = threadIdx.x; bin < own_bins.size(); bin += blockDim.x) own_bins[bin] = 0;
        __syncthreads();
        for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < samples.size(); i += gridDim.x * blockDim.x) {
            atomicAdd(&own_bins[samples[i]], 1);  // With ++, two threads on one bin would lose a count.
        }
        __syncthreads();
        for (unsigned bin = threadIdx.x; bin < bins.size(); bin += blockDim.x) atomicAdd(&bins[bin], own_bins[bin]);
    };

    const simt::Buffer<unsigned char> input(samples);
    simt::Buffer<unsigned> bins(bin_count);
    simt::launch({.grid = 16, .block = 128, .shared_bytes = bin_count * sizeof(unsigned)}, count, input, bins);

    std::vector<unsigned> expected(bin_count);
    for (const unsigned char sample : samples) ++expected[sample];
    check("histogram", bins.to_vector() == expected);
}
