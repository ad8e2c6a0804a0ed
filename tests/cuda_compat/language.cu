// flags: --extended-lambda
// CUDA C++ as people write it. language.txt is what an H100 prints under nvcc.
#include <bits/stdc++.h>
#include <cuComplex.h>
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <device_launch_parameters.h>
#include <math_constants.h>

using namespace std;

#if !defined(__CUDACC__) || CUDART_VERSION < 12000 || CUDA_VERSION < 12000 || __CUDACC_VER_MAJOR__ < 12
#error "a macro of nvcc's is missing"
#endif

#define LAYOUT(name)                                                                                                 \
    printf(#name " %zu/%zu %zu/%zu %zu/%zu\n", sizeof(name##1), alignof(name##1), sizeof(name##2), alignof(name##2), \
           sizeof(name##3), alignof(name##3));
#define LAYOUT_OF(type) printf(#type " %zu/%zu\n", sizeof(type), alignof(type));

struct __align__(32) Aligned {
    int value;
};

// An error-checking helper that the program never calls.
inline void check(CUresult result) {
    const char* text;
    if (result != CUDA_SUCCESS) cuGetErrorString(result, &text);
}

__device__ __forceinline__ unsigned sum(uint3 v) { return v.x + 10 * v.y + 100 * v.z; }
static __device__ __noinline__ unsigned volume(const dim3& v) { return v.x * v.y * v.z; }
template <class Index>
__noinline__ __device__ unsigned last(Index index) {
    return index.z;
}

__global__ void __launch_bounds__(64, 2) builtin_variables(const __grid_constant__ Aligned offset) {
    const dim3 direct(threadIdx), copied = blockDim;
    const uint3 block = blockIdx;
    auto grid = gridDim;
    if (sum(threadIdx) != 123 || sum(block) != 10) return;
    printf("built-ins %u %u %u %u %u %d %u\n", sum(direct), volume(copied), volume(gridDim), grid.y, last(threadIdx),
           warpSize + offset.value, min(threadIdx.x, 2));
}

template <class T>
__host__ __device__ T length(T x, T y) {
    return sqrt(pow(x, T(2)) + y * y) * rsqrt(T(4)) + abs(min(x, -y)) + floor(exp(x));
}

struct Point {
    float x, y;
    __device__ Point(float both) : x(both), y(both) {}
};

__global__ void library(int size, float three) {
    char text[16], copy[16];
    memset(text, 'a', size);
    text[size] = 0;
    std::memcpy(copy, text, size + 1);
    assert(copy[0] == 'a');
    std::printf("%s %.3f %.3f\n", copy, length(three, 4.0f), length<double>(three, 4));

    alignas(Point) char storage[sizeof(Point)];
    printf("placement new %g\n", (new (storage) Point(three))->y);

    const cuFloatComplex a = make_cuFloatComplex(three, 4), b = cuConjf(make_cuComplex(1e30f, -2e30f));
    const cuDoubleComplex wide = cuComplexFloatToDouble(a), c = cuCfma(wide, wide, cuCsub(wide, cuCadd(wide, wide)));
    printf("complex %.4g %.4g %.4g %g %g\n", cuCabsf(a), cuCrealf(cuCdivf(a, b)), cuCimagf(cuCdivf(a, b)), cuCreal(c),
           cuCimag(cuCmul(c, wide)));

    const long long before = clock64();
    const clock_t start = clock();
    __nanosleep(100);
    __threadfence_block();
    __threadfence_system();
    printf("clocks advance %d %d\n", clock64() > before, clock() != start);
    printf("constants %08x %a %a %g %g\n", __float_as_uint(CUDART_NAN_F), CUDART_PI_F, CUDART_LN2, CUDART_INF_F,
           -CUDART_INF);
}

// Only its declarations are under test: the simulator may lack a device heap.
__global__ void heap(int** out) {
    free(malloc(4));
    delete *out;
    *out = new int(1);
}

template <class Function>
__global__ void call_with_4(Function function) {
    printf("lambda %d\n", function(4));
}

int main() {
    // clang-format off
    LAYOUT(char) LAYOUT(uchar) LAYOUT(short) LAYOUT(ushort) LAYOUT(int) LAYOUT(uint) LAYOUT(long) LAYOUT(ulong)
    LAYOUT(longlong) LAYOUT(ulonglong) LAYOUT(float) LAYOUT(double)
    LAYOUT_OF(char4) LAYOUT_OF(ushort4) LAYOUT_OF(int4) LAYOUT_OF(float4) LAYOUT_OF(dim3) LAYOUT_OF(Aligned)
        // clang-format on

        const dim3 blockDim(4, 3, 2),
        gridDim = {1, 2};
    builtin_variables<<<gridDim, blockDim>>>({5});
    // clang-format off
    library << <1, 1 >> > (5, 3);  // As Visual Studio writes it.
    // clang-format on
    const int factor = 3;
    call_with_4<<<1, 1>>>([=] __device__(int x) { return factor * x; });
    if (const cudaError_t error = cudaDeviceSynchronize()) printf("%s\n", cudaGetErrorName(error));

    printf("host %.3f %d %u %g %zu %s\n", length(3.0f, 4.0f), max(1, 2), min(-1, 2u), max(1.5f, 2.5),
           min(sizeof(int), size_t{9}), max(string("a"), string("b")).c_str());
    printf("shared_ptr %d\n", *make_shared<int>(7));
}
