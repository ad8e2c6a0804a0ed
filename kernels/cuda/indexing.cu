// Each thread finds its element from its block and its place in it. The last block has threads to spare.
#include <cstdio>

#ifndef N
#define N 1000
#endif
#ifndef BLOCK
#define BLOCK 128
#endif

__global__ void squares(unsigned* out) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
#ifndef UNGUARDED
    if (i >= N) return;
#endif
    out[i] = i * i;
}

int main() {
    unsigned* out = nullptr;
    cudaMalloc(&out, N * sizeof(unsigned));
    squares<<<(N + BLOCK - 1) / BLOCK, BLOCK>>>(out);
    unsigned square = 0;
    cudaMemcpy(&square, out + 999, sizeof square, cudaMemcpyDeviceToHost);
    cudaFree(out);
    std::printf("999 squared is %u\n", square);
    return square == 998001 ? 0 : 1;
}
