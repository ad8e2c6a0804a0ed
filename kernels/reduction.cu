// Four ways to sum an array, each with less waiting than the one before.
#include <numeric>
#include <simt/simt.hpp>

#include "example.hpp"

constexpr unsigned kBlock = 256, kCount = 64 * kBlock;
using Input = simt::Span<const int>;

__device__ int own_value(Input in) { return in[blockIdx.x * kBlock + threadIdx.x]; }

// Lane 0 ends up with the sum of its warp's values.
__device__ int warp_sum(int value) {
    for (int distance = 16; distance > 0; distance /= 2) value += __shfl_down_sync(0xffffffff, value, distance);
    return value;
}

int main() {
    const auto values = random_values<int>(kCount, 100);
    const simt::Buffer<int> in(values);
    const auto run = [&](const char* name, auto kernel) {
        simt::Buffer<int> total(1);
        simt::launch({.grid = kCount / kBlock, .block = kBlock, .name = name}, kernel, in, total.data());
        check(name, total.at(0) == std::accumulate(values.begin(), values.end(), 0));
    };

    // Every thread queues for one address.
    run("naive", [] __device__(Input in, int* total) { atomicAdd(total, own_value(in)); });

    // A tree in shared memory. The threads that still work are scattered, so the warps keep running, mostly idle.
    run("interleaved", [] __device__(Input in, int* total) {
        __shared__ int sums[kBlock];
        sums[threadIdx.x] = own_value(in);
        for (unsigned distance = 1; distance < kBlock; distance *= 2) {
            __syncthreads();
            if (threadIdx.x % (2 * distance) == 0) sums[threadIdx.x] += sums[threadIdx.x + distance];
        }
        if (threadIdx.x == 0) atomicAdd(total, sums[0]);
    });

    // The same tree with the workers side by side, so that whole warps drop out.
    run("sequential", [] __device__(Input in, int* total) {
        __shared__ int sums[kBlock];
        sums[threadIdx.x] = own_value(in);
        for (unsigned distance = kBlock / 2; distance > 0; distance /= 2) {
            __syncthreads();
            if (threadIdx.x < distance) sums[threadIdx.x] += sums[threadIdx.x + distance];
        }
        if (threadIdx.x == 0) atomicAdd(total, sums[0]);
    });

    // Lanes read each other's registers, and the block needs one barrier in place of eight.
    run("shuffle", [] __device__(Input in, int* total) {
        __shared__ int sums[kBlock / 32];
        const unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
        int sum = warp_sum(own_value(in));
        if (lane == 0) sums[warp] = sum;
        __syncthreads();
        if (warp != 0) return;
        sum = warp_sum(lane < kBlock / 32 ? sums[lane] : 0);
        if (lane == 0) atomicAdd(total, sum);
    });
}
