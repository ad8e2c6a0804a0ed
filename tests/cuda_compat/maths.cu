// flags: --expt-relaxed-constexpr
// Each inexact maths function: its value at an ordinary point, and what kind of number it gives at special ones.
// maths.txt is what an H100 prints under nvcc. The error bounds are tested in math_library_test.cpp.
#include <cstdio>

constexpr int kSpecials = 12;
__constant__ float specials[kSpecials] = {NAN, -INFINITY, -1e30f, -2, -1, -0.0f, 0, 1e-30f, 1, 2, 1e30f, INFINITY};

__device__ char kind_of(double value) {
    const char* const kinds = isnan(value) ? "NN" : isinf(value) ? "Ii" : value == 0 ? "Zz" : "+-";
    return kinds[signbit(value) ? 1 : 0];
}

/// The last thread has the ordinary point.
__noinline__ __device__ void report(const char* name, double value, int size) {
    __shared__ char kinds[kSpecials];
    if (threadIdx.x < kSpecials) kinds[threadIdx.x] = kind_of(value);
    __syncthreads();
    if (threadIdx.x == kSpecials) {
        for (char kind : kinds) printf("%c", kind);
        printf(size == sizeof(float) ? " %-18.4g %s\n" : " %-18.11g %s\n", value, name);
    }
    __syncthreads();
}

#define SHOW(...) report(#__VA_ARGS__, __VA_ARGS__, sizeof(__VA_ARGS__));
// Under its C name for each type. UNARY also checks the overload for float.
#define ALL(name, ...)             \
    {                              \
        const float x = argument;  \
        SHOW(name##f(__VA_ARGS__)) \
    }                              \
    {                              \
        const double x = argument; \
        SHOW(name(__VA_ARGS__))    \
    }
#define UNARY(name) ALL(name, x) static_assert(std::is_same<decltype(name(1.0f)), float>::value, #name);

// clang-format off
__global__ void library() {
    const float argument = threadIdx.x < kSpecials ? specials[threadIdx.x] : 0.3125f;
    UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinpi) UNARY(cospi)
    UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(atanh) ALL(acosh, x + 1)
    UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
    UNARY(rsqrt) UNARY(cbrt) UNARY(rcbrt) UNARY(erf) UNARY(erfc) UNARY(erfcx) UNARY(erfinv) UNARY(erfcinv)
    UNARY(normcdf) UNARY(normcdfinv) UNARY(lgamma) UNARY(tgamma) UNARY(cyl_bessel_i0) UNARY(cyl_bessel_i1)
    // Far out, CUDA promises the Bessel functions only to an absolute error, which leaves their sign open.
    #define NEAR(x) (fabs(x) == 1e30f ? 3 : x)
    ALL(j0, NEAR(x)) ALL(j1, NEAR(x)) ALL(jn, -1, x) ALL(y0, NEAR(x)) ALL(y1, NEAR(x))
    ALL(yn, -1, x)
    ALL(atan2, x, -1.5f) ALL(atan2, -0.0f, x) ALL(pow, x, 3) ALL(pow, x, -0.5f) ALL(pow, -1, x) ALL(pow, x, 0) ALL(pow, x, 2)
    ALL(hypot, x, 2) ALL(hypot, x, INFINITY) ALL(rhypot, x, x) ALL(rhypot, x, INFINITY)
    ALL(norm3d, x, 2, x) ALL(norm3d, x, INFINITY, 1) ALL(rnorm3d, x, 0, x) ALL(norm4d, 1, x, 2, x) ALL(rnorm4d, 1, 2, 3, x)

    const float x = argument, floats[] = {x, 2, 3};
    const double doubles[] = {x, 2, 3};
    SHOW(normf(3, floats)) SHOW(rnormf(3, floats)) SHOW(norm(3, doubles)) SHOW(rnorm(3, doubles))
    float sine, cosine;
    double wide_sine, wide_cosine;
    sincosf(x, &sine, &cosine);
    sincos(double(x), &wide_sine, &wide_cosine);
    SHOW(cosine) SHOW(wide_sine) SHOW(wide_cosine)
    sincospif(x, &sine, &cosine);
    SHOW(sine) SHOW(cosine)

    const int n = threadIdx.x - 3;
    SHOW(pow(x, 3)) SHOW(std::pow(x, 2.0)) SHOW(pow(2, n)) SHOW(std::exp(n)) SHOW(log2(n)) SHOW(std::sqrt(n))
    SHOW(std::atan2(n, 2)) SHOW(std::hypot(x, 1)) SHOW(std::sin(x)) SHOW(std::cbrt(x)) SHOW(ldexp(n, 2))
}

__global__ void fast() {
    const float x = 0.3125f + threadIdx.x % kSpecials / 8.0f;
    float sine, cosine;
    __sincosf(x, &sine, &cosine);
    SHOW(__sinf(x)) SHOW(__cosf(x)) SHOW(__tanf(x)) SHOW(sine) SHOW(cosine) SHOW(__tanhf(x)) SHOW(__expf(x)) SHOW(__exp10f(x))
    SHOW(__logf(x)) SHOW(__log2f(x)) SHOW(__log10f(x)) SHOW(__powf(x, 1.5f)) SHOW(__fdividef(3, x)) SHOW(fdividef(3, x))
}
// clang-format on

#define ON_HOST(name) printf("host %.4g %.11g %s\n", name##f(0.3125f), name(0.3125), #name);

int main() {
    library<<<1, kSpecials + 1>>>();
    fast<<<1, kSpecials + 1>>>();
    if (const cudaError_t error = cudaDeviceSynchronize()) printf("%s\n", cudaGetErrorName(error));
    // clang-format off
    ON_HOST(rsqrt) ON_HOST(rcbrt) ON_HOST(sinpi) ON_HOST(cospi) ON_HOST(erfcx) ON_HOST(erfinv) ON_HOST(erfcinv)
    ON_HOST(normcdf) ON_HOST(normcdfinv)
    // clang-format on
}
