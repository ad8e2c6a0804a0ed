// Runs small kernels on one warp each, and prints what every lane stored.
#pragma once

#include <cstdio>
#include <cstdlib>

/// The kernels may use `out[32]` to `out[63]` as they like. `in[i]` is `100 + i`, which the compiler cannot know.
using Idiom = void (*)(unsigned* out, const unsigned* in);

#define IDIOM(name) __global__ void name(unsigned* out, const unsigned* in)
#define RUN(...) run(#__VA_ARGS__, __VA_ARGS__)
#define LANE threadIdx.x

constexpr unsigned kAll = 0xffffffff;

inline void run(const char* name, Idiom idiom) {
    unsigned host[128] = {};
    for (unsigned i = 0; i < 64; ++i) host[64 + i] = 100 + i;
    unsigned* device;
    cudaMalloc(&device, sizeof host);
    cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice);
    idiom<<<1, 32>>>(device, device + 64);
    if (cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost) != cudaSuccess) {
        printf("%s failed\n", name);
        exit(1);
    }
    cudaFree(device);

    // Neighbours with the same value print as "value*count".
    printf("%s:", name);
    for (int lane = 0, end = 0; lane < 32; lane = end) {
        while (end < 32 && host[end] == host[lane]) ++end;
        printf(end - lane > 1 ? " %x*%d" : " %x", host[lane], end - lane);
    }
    printf("\n");
}
