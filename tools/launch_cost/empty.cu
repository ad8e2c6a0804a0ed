// The seconds that an empty launch and its synchronisation take, in the form of the workloads' output.
#include <chrono>
#include <cstdio>

__global__ void nothing() {}

int main() {
    constexpr int kLaunches = 20000;
    const auto launch = [] {
        nothing<<<1, 1>>>();
        return cudaDeviceSynchronize() == cudaSuccess;
    };
    bool ok = launch();
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kLaunches; ++i) ok &= launch();
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    std::printf("kernel_seconds=%.9f check=%s\n", took.count() / kLaunches, ok ? "ok" : "FAILED");
}
