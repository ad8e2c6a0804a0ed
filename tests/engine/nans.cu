// Operations on several f64 NaNs give the same bits in every lane. So storing the result to one address from every
// thread is no race. nans.txt is the output of an H100.
#include <cstdio>

using u64 = unsigned long long;
constexpr int kOperations = 5;

__global__ void combine(const volatile double* operands, double* by_lane, double* common) {
    const double x = operands[0];
    const double y = operands[1];
    const double z = operands[2];
    const double results[kOperations] = {x + y, x - y, x * y, x / y, fma(x, y, z)};
    for (int i = 0; i < kOperations; ++i) common[i] = by_lane[32 * i + threadIdx.x] = results[i];
}

int main() {
    u64* memory = nullptr;
    cudaMalloc(&memory, (3 + 33 * kOperations) * sizeof(u64));
    const u64 nans[] = {0x7ff8000000000001, 0xfff0000000000002, 0x7ff8000000000003};
    cudaMemcpy(memory, nans, sizeof nans, cudaMemcpyHostToDevice);
    cudaMemset(memory + 3, 0, 33 * kOperations * sizeof(u64));
    auto* const doubles = reinterpret_cast<double*>(memory);
    for (const int lanes : {20, 32}) {
        combine<<<1, lanes>>>(doubles, doubles + 3, doubles + 3 + 32 * kOperations);
        u64 results[33 * kOperations];
        cudaMemcpy(results, memory + 3, sizeof results, cudaMemcpyDeviceToHost);
        for (int i = 0; i < kOperations; ++i) {
            const u64 common = results[32 * kOperations + i];
            int agreeing = 0;
            for (int lane = 0; lane < lanes; ++lane) agreeing += results[32 * i + lane] == common;
            std::printf("%016llx in %d lanes\n", common, agreeing);
        }
    }
    cudaFree(memory);
}
