// flags: --use_fast_math
// The flag swaps functions for their approximations and flushes subnormal numbers, in single precision only.
#include <cstdio>

__device__ int failures;

#define EXPECT(condition) \
    if (!(condition)) printf("line %d: %s\n", __LINE__, #condition), atomicAdd(&failures, 1)

__global__ void check(float step, float subnormal) {
    const float x = step * (threadIdx.x + 1);
    EXPECT(sinf(x) == __sinf(x) && std::cos(x) == __cosf(x) && tanf(x) == __tanf(x));
    EXPECT(exp(x) == __expf(x) && logf(x) == __logf(x) && powf(x, step) == __powf(x, step));
    EXPECT(step / x == __fdividef(step, x));
    EXPECT(fabs(sin(double{x}) * sin(double{x}) + cos(double{x}) * cos(double{x}) - 1) < 1e-15);
    EXPECT(__float_as_int(subnormal * x) == 0 && __float_as_int(__fadd_rn(subnormal, subnormal)) == 0);
    EXPECT(__float_as_int(__fmaf_ieee_rn(subnormal, 1, subnormal)) != 0);
}

int main() {
    check<<<1, 64>>>(0.37f, 1e-40f);
    int count = 1;
    cudaMemcpyFromSymbol(&count, failures, sizeof count);
    return count != 0;
}
