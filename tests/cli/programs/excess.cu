// Asks for too much of whatever its argument names.
#include <cstdio>
#include <string>

__global__ void count_for_ever(volatile unsigned long long* cell) {
    for (unsigned long long i = 0; threadIdx.x < 32; ++i) *cell = i;  // loops
    __syncthreads();                                                  // waits
}

__global__ void print_for_ever() {
    for (unsigned long long i = 0;; ++i) printf("%4000llu\n", i);
}

__device__ __noinline__ int recurse(volatile int* depth) { return *depth == -1 ? 0 : recurse(depth) * 3 + *depth; }
__global__ void recurse_for_ever(int* cell) { *cell = recurse(cell); }

__global__ void fill_heap(int* count) {
    for (volatile int* block = nullptr; (block = static_cast<int*>(malloc(1024))) != nullptr; ++*count) *block = 1;
}

__global__ void quick() {}

int main(int, char** argv) {
    const std::string what = argv[1];
    void* cell = nullptr;
    cudaMallocManaged(&cell, 8);
    quick<<<1, 1>>>();
    cudaDeviceSynchronize();
    if (what == "time") count_for_ever<<<1, 64>>>(static_cast<unsigned long long*>(cell));
    if (what == "output") print_for_ever<<<1, 1>>>();
    if (what == "calls") recurse_for_ever<<<1, 1>>>(static_cast<int*>(cell));
    if (what == "heap") fill_heap<<<1, 1>>>(static_cast<int*>(cell));
    if (what == "memory") std::puts(cudaGetErrorName(cudaMalloc(&cell, 1000ULL << 30)));
    std::fputs("started\n", stderr);
    std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
    if (what == "heap") std::printf("%d\n", *static_cast<int*>(cell));
}
