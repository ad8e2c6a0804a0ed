// Gives every part of a JSON report something to say. With the argument `device`, it describes the device instead.
#include <cstdio>

template <int Size>
__global__ void transpose(const float* in, float* out) {
    __shared__ float tile[Size][Size];
    tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * Size + threadIdx.x];
    __syncthreads();
    out[threadIdx.y * Size + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void count(int* bins) {
    if (threadIdx.x % 2 == 0) atomicAdd(&bins[threadIdx.x * 8], 1);
}

__global__ void race(int* out) {
    __shared__ int cells[64];
    cells[threadIdx.x] = threadIdx.x;
    out[threadIdx.x] = cells[threadIdx.x % 32];
}

__global__ void overrun(int* out) { out[threadIdx.x] = 1; }

int describe_device() {
    cudaDeviceProp properties;
    if (cudaGetDeviceProperties(&properties, 0) != cudaSuccess) return 1;
    printf("%s, %zu bytes\nattributes:", properties.name, properties.totalGlobalMem);
    for (int id = 1; id <= 111; ++id) {
        int value = 0;
        if (cudaDeviceGetAttribute(&value, cudaDeviceAttr(id), 0) == cudaSuccess) printf(" %d=%d", id, value);
    }
    size_t heap = 0;
    cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize);
    printf("\nheap: %zu\n", heap);
    cudaGetLastError();
    return 0;
}

int main(int argc, char**) {
    if (argc > 1) return describe_device();
    float *in, *out;
    int *bins, *leaked;
    cudaMalloc(&in, 4096);
    cudaMalloc(&out, 4096);
    cudaMalloc(&bins, 1024);
    cudaMalloc(&leaked, 124);
    cudaMemset(in, 0, 4096);
    cudaMemset(bins, 0, 1024);
    transpose<32><<<1, dim3(32, 32)>>>(in, out);
    count<<<2, 32>>>(bins);
    race<<<1, 64>>>(bins);
    overrun<<<1, 32>>>(leaked);
    overrun<<<1, 2048>>>(leaked);
    cudaFree(in);
    cudaFree(out);
    cudaFree(bins);
}
