// Resets the second of two devices. The exit status names the step that went wrong.
#include <cstdint>
#include <simt/simt.hpp>

int main() {
    simt::Buffer<int> on_first(4);
    cudaSetDevice(1);
    void* pooled = nullptr;
    if (cudaMallocAsync(&pooled, 1 << 20, nullptr) != cudaSuccess) return 3;
    cudaDeviceReset();

    cudaMemPool_t pool = nullptr;
    std::uint64_t used = 1;
    cudaDeviceGetDefaultMemPool(&pool, 1);
    cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used);
    // As on an H100, memory from a pool outlasts a reset.
    if (used != 1 << 20 || cudaFree(pooled) != cudaSuccess) return 4;

    simt::Buffer<int> on_second(4);
    return on_first.data() != nullptr && on_second.data() != nullptr ? 0 : 5;
}
