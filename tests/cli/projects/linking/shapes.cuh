#pragma once

extern __constant__ int scale;
extern __device__ int calls;

__device__ int area(int side);
__device__ void store_past(int* out, int count);

template <class T>
__device__ __noinline__ T twice(T value) {
    return value + value;
}
