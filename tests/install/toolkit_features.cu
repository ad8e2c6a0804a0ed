// Needs the headers of NVIDIA's Python packages, and simt's own for the libraries that those lack.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_profiler_api.h>
#include <cufftXt.h>
#include <curand.h>
#include <mma.h>
#include <thrust/count.h>
#include <thrust/execution_policy.h>

#include <cstdio>
#include <cub/warp/warp_reduce.cuh>

namespace wmma = nvcuda::wmma;

__global__ void multiply(float* product) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;
    wmma::fill_fragment(a, 2.0f);
    wmma::fill_fragment(b, 3.0f);
    wmma::fill_fragment(c, 1.0f);
    wmma::mma_sync(c, a, b, c);
    wmma::store_matrix_sync(product, c, 16, wmma::mem_row_major);
}

__global__ void add_lanes() {
    __shared__ cub::WarpReduce<unsigned>::TempStorage storage;
    const unsigned sum = cub::WarpReduce<unsigned>(storage).Sum(threadIdx.x);
    if (threadIdx.x == 0) printf("cub %u\n", sum);
}

int main() {
    float* product = nullptr;
    cudaMalloc(&product, 256 * sizeof(float));
    multiply<<<1, 32>>>(product);
    add_lanes<<<1, 32>>>();
    cudaDeviceSynchronize();
    printf("thrust %d\n", static_cast<int>(thrust::count(thrust::device, product, product + 256, 97.0f)));

    cublasHandle_t handle = nullptr;
    float dot = 0;
    cublasCreate(&handle);
    cublasSdot(handle, 2, product, 1, product, 1, &dot);
    printf("cublas %g\n", dot);
}
