// Code that some version of clang cannot compile to PTX without simt's workarounds. The results are checked on the
// host.
#include <complex>
#include <cstdio>
#include <random>

using Signed = __int128;
using Unsigned = unsigned __int128;

struct Pair {
    int first;
    float second;
};

__device__ int table[8] = {0, 1, 2, 3, 4, 5, 6, 7};
__constant__ int constants[2] = {10, 20};
__device__ Pair pair = {1, 30};
__device__ int* cursor = &table[2];
__device__ int** handle = &cursor;
__device__ const int* into_constant = constants + 1;
__constant__ float* member = &pair.second;
__device__ const char* tail = &"@cursor"[1];
__device__ int* several[2] = {table + 5, table + 6};
template <class T>
__device__ T* templated = table + 1;

__global__ void follow_addresses(bool* right) {
    static int* local = &table[4];
    *right = *cursor++ == 2 && **handle == 3 && *into_constant == 20 && *member == 30 && tail[-1] == '@' &&
             tail[5] == 'r' && *several[1] == 6 && *templated<int> == 1 && *local++ == 4;
}

template <class T>
__global__ void use_complex(std::complex<T> a, std::complex<T> b, bool* right) {
    const auto near = [](std::complex<T> x, std::complex<T> y) { return std::abs(x - y) < T(1e-5); };
    *right &= near(a * b, {11, -2}) && near(a / b, {-1, 2}) && near(a * T(1e30) / (b * T(1e30)), {-1, 2}) &&
              near(std::sqrt(a), {2, 1});
}

constexpr int kResults = 8;

struct Case {
    Unsigned a, b, results[kResults];
};

__host__ __device__ void evaluate(Case& c) {
    const Signed a = c.a, b = c.b;
    // The values are scaled so that converting back stays in range, and so that small numbers get a fraction.
    const Unsigned results[kResults] = {c.a / c.b,
                                        c.a % c.b,
                                        Unsigned(a / b),
                                        Unsigned(a % b),
                                        Unsigned(double(c.a) / 4),
                                        Unsigned(float(c.a >> 1) / 4),
                                        Unsigned(Signed(double(a) / 4)),
                                        Unsigned(Signed(float(a) / 4))};
    memcpy(c.results, results, sizeof results);
}

__global__ void evaluate_all(Case* cases) { evaluate(cases[blockIdx.x * blockDim.x + threadIdx.x]); }

int main() {
    constexpr int kCases = 2048;
    Case* cases;
    bool* right;
    cudaMallocManaged(&cases, kCases * sizeof(Case));
    cudaMallocManaged(&right, sizeof(bool));

    std::mt19937_64 random(1);
    const auto draw = [&] {
        // A value with few bits set causes rounding ties. Values have any length and either sign.
        const Unsigned bits =
            random() % 4 == 0 ? Unsigned(0x8000008000000400) << 64 | random() % 2 : Unsigned(random()) << 64 | random();
        const Unsigned size = bits >> random() % 128;
        return random() % 2 == 0 ? size : -size;
    };
    for (int i = 0; i < kCases; ++i) cases[i] = {draw(), draw() | 2};
    follow_addresses<<<1, 1>>>(right);
    use_complex<float><<<1, 1>>>({3, 4}, {1, -2}, right);
    use_complex<double><<<1, 1>>>({3, 4}, {1, -2}, right);
    evaluate_all<<<kCases / 256, 256>>>(cases);
    if (cudaDeviceSynchronize() != cudaSuccess || !*right) return puts("an address or a complex number is wrong"), 1;

    for (int i = 0; i < kCases; ++i) {
        Case host = {cases[i].a, cases[i].b};
        evaluate(host);
        for (int r = 0; r < kResults; ++r) {
            if (host.results[r] != cases[i].results[r]) return printf("case %d, result %d is wrong\n", i, r), 1;
        }
    }
}
