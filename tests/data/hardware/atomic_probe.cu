// Runs one warp-wide atomic per input row, each in its own launch, so that a profiler can count it alone.
// Row: SPACE(shared|global) OPERATION WIDTH MASK(hex) OFFSET,... (32, in bytes)
#include <cstdio>
#include <fstream>
#include <sstream>
#include <string>

using u64 = unsigned long long;
struct Access { unsigned mask, offset[32], value[32]; };
enum Operation { Add, AddUnused, Count, Max, Exchange, Swap, AddFloat };

template <bool Shared, Operation Op, class T> __global__ void probe(const __grid_constant__ Access a, char* buffer) {
    extern __shared__ __align__(128) char tile[];
    if (!(a.mask >> threadIdx.x & 1)) return;
    T* at = reinterpret_cast<T*>((Shared ? tile : buffer) + a.offset[threadIdx.x]);
    T* out = reinterpret_cast<T*>(buffer + (1 << 20)) + threadIdx.x;
    const T value = a.value[threadIdx.x];
    if constexpr (Op == Add || Op == AddFloat) *out = atomicAdd(at, value);
    if constexpr (Op == AddUnused) atomicAdd(at, value);
    if constexpr (Op == Count) atomicAdd(at, T(1));
    if constexpr (Op == Max) *out = atomicMax(at, value);
    if constexpr (Op == Exchange) *out = atomicExch(at, value);
    if constexpr (Op == Swap) *out = atomicCAS(at, value, value + 1);
}

template <bool Shared, class T, class Real> auto pick(const std::string& op) {
    return op == "add" ? probe<Shared, Add, T> : op == "add_unused" ? probe<Shared, AddUnused, T>
         : op == "count" ? probe<Shared, Count, T> : op == "max" ? probe<Shared, Max, T>
         : op == "exch" ? probe<Shared, Exchange, T> : op == "cas" ? probe<Shared, Swap, T> : probe<Shared, AddFloat, Real>;
}

int main(int argc, char** argv) {
    if (argc != 2) return std::fprintf(stderr, "usage: %s ROWS.tsv\n", argv[0]), 2;
    char* buffer;
    if (cudaMalloc(&buffer, 2 << 20) || cudaMemset(buffer, 0, 2 << 20)) return 1;
    std::ifstream rows(argv[1]);
    for (std::string line; std::getline(rows, line);) {
        std::istringstream row(line);
        std::string space, op;
        int width;
        Access a;
        if (!(row >> space >> op >> width >> std::hex >> a.mask >> std::dec)) continue;
        for (unsigned lane = 0; lane < 32; lane++) row >> a.offset[lane], row.ignore(), a.value[lane] = lane + 2;
        auto kernel = space == "shared" ? (width == 4 ? pick<true, unsigned, float>(op) : pick<true, u64, double>(op))
                                        : (width == 4 ? pick<false, unsigned, float>(op) : pick<false, u64, double>(op));
        kernel<<<1, 32, 48 << 10>>>(a, buffer);
        if (cudaError_t error = cudaDeviceSynchronize()) return std::fprintf(stderr, "%s\n", cudaGetErrorName(error)), 1;
    }
}
