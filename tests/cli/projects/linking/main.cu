#include <stdio.h>

#include "shapes.cuh"

// The other file has private symbols of these names too.
static __device__ int offset;
static __device__ __noinline__ int adjust(int value) { return value - offset; }

static __global__ void measure(int* out, bool stray) {
    *out = adjust(area(twice(2)));
    printf("measured %d\n", *out);
    if (stray) store_past(out, 1);
}

int main(int argc, char**) {
    const int three = 3;
    int* out = NULL;
    int count = 0;
    cudaMalloc(&out, sizeof(int));
    cudaMemcpyToSymbol(scale, &three, sizeof three);
    cudaMemcpyToSymbol(offset, &three, sizeof three);
    measure<<<1, 1>>>(out, argc > 1);
    cudaMemcpyFromSymbol(&count, calls, sizeof count);
    printf("%d call\n", count);
    return cudaFree(out);
}
