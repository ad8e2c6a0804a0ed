// Recurses in one of several ways: `stack WAY LIMIT DEPTH`. It prints the error with which the kernel ended.
// stack.tsv has what an H100 did under nvcc. A limit of 0 leaves the default.
#include <cstdio>
#include <cstdlib>
#include <string>

__device__ int result;

template <int kWords>
__device__ __noinline__ int use_array(int n) {
    volatile int words[kWords];
    for (int i = 0; i < kWords; ++i) words[i] = n;
    return words[n % kWords];
}

__device__ __noinline__ int plain(int n) { return n == 0 ? 0 : plain(n - 1) * n % 1001 + 1; }

__device__ __noinline__ int with_array(int n) {
    volatile int words[16];
    for (int i = 0; i < 16; ++i) words[i] = n;
    return n == 0 ? 0 : with_array(n - 1) + words[n % 16];
}

__device__ __noinline__ int pong(int n);
__device__ __noinline__ int ping(int n) { return n == 0 ? 0 : pong(n - 1) * n % 1001; }
__device__ __noinline__ int pong(int n) { return n == 0 ? 1 : ping(n - 1) * n % 1003; }

__device__ int by_pointer(int n);
__device__ int (*volatile next)(int) = by_pointer;
__device__ int by_pointer(int n) { return n == 0 ? 0 : next(n - 1) * n % 1001 + 1; }

__global__ void run_plain(int n) { result = plain(n); }
__global__ void run_array(int n) { result = with_array(n); }
__global__ void run_mutual(int n) { result = ping(n); }
__global__ void run_pointer(int n) { result = next(n); }
__global__ void run_large(int n) { result = use_array<2000>(n); }

int main(int, char** arguments) {
    const std::string way = arguments[1];
    if (const int limit = std::atoi(arguments[2])) cudaDeviceSetLimit(cudaLimitStackSize, limit);
    const int depth = std::atoi(arguments[3]);
    if (way == "large" || way == "after-large") run_large<<<1, 1>>>(depth);
    if (way == "array" || way == "after-large") run_array<<<1, 1>>>(depth);
    if (way == "plain") run_plain<<<1, 1>>>(depth);
    if (way == "mutual") run_mutual<<<1, 1>>>(depth);
    if (way == "pointer") run_pointer<<<1, 1>>>(depth);
    std::printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
