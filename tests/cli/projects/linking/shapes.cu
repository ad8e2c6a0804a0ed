// No host code needs this file.
#include <stdio.h>

#include "shapes.cuh"

__constant__ int scale;
__device__ int calls;
static __device__ int offset = 100;

static __device__ __noinline__ int adjust(int value) { return value + offset++; }

__device__ int area(int side) {
    printf("area %d\n", side);
    atomicAdd(&calls, 1);
    return adjust(twice(side * side) * scale);
}

__device__ void store_past(int* out, int count) {
    out[count] = 0;  // the stray store
}
