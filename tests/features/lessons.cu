// Kernels for the analyses, chosen by name. A comment marks each line on which `simt check` must find something.
#include <cooperative_groups.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <string>

namespace cg = cooperative_groups;
namespace wmma = nvcuda::wmma;

template <int Pending>
__global__ void staged(int* g) {
    __shared__ int tile[2][32];
    for (int stage = 0; stage < 2; ++stage) {
        __pipeline_memcpy_async(&tile[stage][threadIdx.x], g + 8 * threadIdx.x, 4);
        __pipeline_commit();
    }
    __pipeline_wait_prior(Pending);
    __syncthreads();
    g[512 + threadIdx.x] = tile[0][31 - threadIdx.x];
    g[544 + threadIdx.x] = tile[1][31 - threadIdx.x];  // early_read finds race
}

__global__ void __cluster_dims__(2) unordered(int* g) {
    __shared__ int cell;
    const cg::cluster_group cluster = cg::this_cluster();
    cell = 0;
    cluster.sync();
    if (blockIdx.x == 0) cell = 1;  // unordered finds race
    if (blockIdx.x == 1) *g = *cluster.map_shared_rank(&cell, 0);
    cluster.sync();
}

__global__ void __cluster_dims__(2) departed(int* g) {
    __shared__ int cell;
    cell = 0;
    if (blockIdx.x == 1) *g = *cg::this_cluster().map_shared_rank(&cell, 0);  // departed finds invalid-pointer
}

__global__ void heap(int* g, int mistake) {
    volatile int* const memory = new int[4];
    if (mistake == 0) *g = memory[1] * 3;  // heap_unwritten finds uninitialized
    if (mistake == 1) memory[4] = 1;       // heap_overrun finds out-of-bounds
    delete[] memory;
    if (mistake == 2) memory[0] = 1;  // heap_stale finds use-after-free
    if (mistake == 3) free(g);        // heap_foreign finds api-misuse
}

__global__ void fetch(int* g, cudaTextureObject_t t) {
    *g = tex1Dfetch<int>(t, 0) * 3;  // texture_unwritten finds uninitialized; texture_destroyed finds invalid-pointer
}

/// Only `filled` rows of A are written, and the first eight rows of the product are used.
template <int Stride>
__global__ void product(int* g, int filled) {
    __shared__ alignas(32) half a[16 * Stride];
    __shared__ alignas(32) float c[16 * 16];
    for (int row = 0; row < filled; ++row) a[row * Stride + threadIdx.x % 16] = 1.0F;
    __syncwarp();
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    wmma::load_matrix_sync(left, a, Stride);  // short_tile finds uninitialized
    wmma::fill_fragment(right, 2.0F);
    wmma::fill_fragment(sum, 0.0F);
    wmma::mma_sync(sum, left, right, sum);
    wmma::store_matrix_sync(c, sum, 16, wmma::mem_row_major);
    __syncwarp();
    g[threadIdx.x] = static_cast<int>(c[threadIdx.x % 8 * 16]);
}

int main(int, char** argv) {
    const std::string name = argv[1];
    int* g = nullptr;
    cudaMalloc(&g, 4096);
    if (name != "texture_unwritten") cudaMemset(g, 0, 4096);
    if (name == "staged") staged<0><<<1, 32>>>(g);
    if (name == "early_read") staged<1><<<1, 32>>>(g);
    if (name == "unordered") unordered<<<2, 1>>>(g);
    if (name == "departed") departed<<<2, 1>>>(g);
    int mistake = 0;
    for (const char* each : {"heap_unwritten", "heap_overrun", "heap_stale", "heap_foreign"}) {
        if (name == each) heap<<<1, 1>>>(g, mistake);
        ++mistake;
    }
    if (name.find("texture") == 0) {
        cudaResourceDesc resource{cudaResourceTypeLinear};
        resource.res.linear = {g, cudaCreateChannelDesc<int>(), 4096};
        const cudaTextureDesc reading{};
        cudaTextureObject_t texture = 0;
        cudaCreateTextureObject(&texture, &resource, &reading, nullptr);
        if (name == "texture_destroyed") cudaDestroyTextureObject(texture);
        fetch<<<1, 1>>>(g, texture);
    }
    if (name == "short_tile") product<64><<<1, 32>>>(g, 7);
    if (name == "products") product<64><<<1, 32>>>(g, 8);
    if (name == "products") product<72><<<1, 32>>>(g, 8);
    cudaDeviceSynchronize();
    cudaFree(g);
}
