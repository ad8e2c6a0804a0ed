// What CUDA courses taught in 2014, and no current toolkit builds.
#include <cuda.h>
#include <cuda_profiler_api.h>
#include <nvToolsExt.h>
#include <stdio.h>

__device__ double atomicAdd(double* address, double value) {
    unsigned long long* bits = (unsigned long long*)address;
    unsigned long long seen = *bits, assumed;
    do {
        assumed = seen;
        seen = atomicCAS(bits, assumed, __double_as_longlong(value + __longlong_as_double(assumed)));
    } while (seen != assumed);
    return __longlong_as_double(seen);
}

// The last warp runs in step, and so needs no barrier.
__global__ void reduce_in_shared(const int* in, int* sum) {
    __shared__ int partial[128];
    const unsigned t = threadIdx.x;
    partial[t] = in[__umul24(blockIdx.x, blockDim.x) + t];
    __syncthreads();
    if (t < 64) partial[t] += partial[t + 64];
    __syncthreads();
    if (t < 32) {
        volatile int* v = partial;
        v[t] += v[t + 32];
        v[t] += v[t + 16];
        v[t] += v[t + 8];
        v[t] += v[t + 4];
        v[t] += v[t + 2];
        v[t] += v[t + 1];
    }
    if (t == 0) atomicAdd(sum, partial[0]);
}

__global__ void reduce_by_shuffles(const int* in, double* sum) {
    float value = in[blockIdx.x * blockDim.x + threadIdx.x];
    for (int step = warpSize / 2; step > 0; step /= 2) value += __shfl_down(value, step);
    if (threadIdx.x % warpSize == 0) atomicAdd(sum, value);
}

__global__ void vote() {
    const int lane = threadIdx.x;
    if (lane >= 8) return;
    const unsigned odd = __ballot(lane % 2);
    const int all = __all(lane < 8), any = __any(lane > 8);
    const int third = __shfl(lane, 3), before = __shfl_up(lane, 1), across = __shfl_xor(lane, 2, 4);
    if (lane == 5) printf("%x %d %d %d %d %d\n", odd, all, any, third, before, across);
}

int main() {
    struct cudaDeviceProp device;
    int clockRate = 0, memoryClock = 0;
    cudaGetDeviceProperties(&device, 0);
    cudaDeviceGetAttribute(&clockRate, cudaDevAttrClockRate, 0);
    cudaDeviceGetAttribute(&memoryClock, cudaDevAttrMemoryClockRate, 0);
    printf("%d %d %d %d %d\n", device.clockRate == clockRate, device.memoryClockRate == memoryClock,
           device.deviceOverlap, device.computeMode == cudaComputeModeDefault, device.multiProcessorCount);

    const int n = 1024;
    int* in;
    double* sum;
    cudaMallocManaged(&in, (n + 1) * sizeof(int));
    cudaMallocManaged(&sum, sizeof(double));
    for (int i = 0; i < n; ++i) in[i] = i;
    in[n] = *sum = 0;
    cudaMemAdvise(in, n * sizeof(int), cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId);
    cudaMemPrefetchAsync(in, n * sizeof(int), 0, NULL);

    cudaProfilerStart();
    nvtxRangePushA("reductions");
    reduce_in_shared<<<n / 128, 128>>>(in, in + n);
    reduce_by_shuffles<<<n / 128, 128>>>(in, sum);
    nvtxRangePop();
    vote<<<1, 32>>>();
    cudaThreadSynchronize();
    printf("%d %.0f %s\n", in[n], *sum, cudaGetErrorName(cudaGetLastError()));
    return cudaThreadExit();
}
