// The second warp reads what the first wrote to shared memory, so a barrier must stand between the two.
#include <cstdio>

__global__ void borrow(int* out) {
    __shared__ int cells[64];
    cells[threadIdx.x] = static_cast<int>(threadIdx.x);
#ifndef UNSYNCHRONISED
    __syncthreads();
#endif
    out[threadIdx.x] = cells[threadIdx.x % 32];
}

int main() {
    int* out = nullptr;
    cudaMallocManaged(&out, 64 * sizeof(int));
    borrow<<<1, 64>>>(out);
    cudaDeviceSynchronize();
    const int got = out[40];
    cudaFree(out);
    std::printf("thread 40 got %d\n", got);
    return got == 8 ? 0 : 1;
}
