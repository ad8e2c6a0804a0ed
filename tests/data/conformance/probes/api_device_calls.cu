// flags: -rdc=true
// More corners of the functions that kernels call: printf, launches, and fetches from the wrong kind of texture.
#include <cstdint>
#include <cstdio>
#define P(...) { printf("%s -> [", #__VA_ARGS__); int n = printf(__VA_ARGS__); printf("] returns %d\n", n); }
#define D(...) { cudaError_t e = (__VA_ARGS__); printf("%s: %d\n", #__VA_ARGS__, (int)e); cudaGetLastError(); }
__global__ void formats() {
    P("%zu", sizeof(int)) P("%zx", sizeof(int)) P("%td", (ptrdiff_t)3) P("%jd", (intmax_t)3) P("%.*f", 2, 1.5) P("%.*s", 2, "abc") P("%qd", 1ll) P("%llld", 1ll) P("%d %zu", 1, sizeof(int))
    P("%lld %llu %llx", -1ll, 2ull, 3ull) P("%hf", 1.5) P("%lp", (void*)16) P("%hs", "ab") P("%hc", 'a') P("%i %li %hi", 1, 2l, 3) P("%-%") P("% d %", 1) P("%.d|%.f", 0, 1.5) P("%05s|%05c", "a", 'b') P("50%, %d", 1) P("%%%%%d%%", 1) P("%.6s", (char*)0)
}
__device__ int count, failed;
__global__ void tally() { atomicAdd(&count, 1); }
__global__ void __cluster_dims__(2, 1, 1) pairs() { atomicAdd(&count, 1); }
__global__ void handles() {
    int n; cudaStream_t s; cudaEvent_t v;
    D(cudaDeviceGetAttribute(&n, cudaDeviceAttr(999), 0)) D(cudaStreamCreateWithFlags(&s, 8)) D(cudaEventCreateWithFlags(&v, 3)) D(cudaEventRecord(v, 0)) D(cudaStreamWaitEvent(cudaStreamTailLaunch, v, 0)) D(cudaStreamWaitEvent(cudaStreamFireAndForget, v, 0))
    D((pairs<<<3, 1>>>(), cudaGetLastError())) D((pairs<<<2, 1>>>(), cudaGetLastError()))
}
__global__ void tails(int n) { for (int i = 0; i < n; ++i) { tally<<<1, 1, 0, cudaStreamTailLaunch>>>(); failed += cudaGetLastError() != cudaSuccess; } }
__global__ void chain(int n) { ++count; if (n > 1) chain<<<1, 1, 0, cudaStreamTailLaunch>>>(n - 1); failed += cudaGetLastError() != cudaSuccess; }
__global__ void totals() { printf("ran %d, failed %d\n", count, failed); count = failed = 0; }
__global__ void aligned() { for (size_t a : {1, 16, 64, 1024, 8192}) { void* p = __nv_aligned_device_malloc(24, a); printf("aligned to %d: null %d, remainder %d\n", (int)a, p == nullptr, int((size_t)p % a)); } }
__global__ void fetch(cudaTextureObject_t t) { printf("by index %g, by coordinate %g\n", tex1Dfetch<float>(t, 1), tex1D<float>(t, 1.5f)); }
#define R(...) { printf("%s\n", #__VA_ARGS__); fflush(stdout); __VA_ARGS__; printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize())); fflush(stdout); }
int main() {
    R(formats<<<1, 1>>>()) R(aligned<<<1, 1>>>()) R(handles<<<1, 1>>>(); totals<<<1, 1>>>()) R(tails<<<1, 1>>>(2100); totals<<<1, 1>>>()) R(chain<<<1, 1>>>(2100); totals<<<1, 1>>>())
    R(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 4096); tails<<<1, 1>>>(4100); totals<<<1, 1>>>()) R(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 128); tails<<<1, 1>>>(200); totals<<<1, 1>>>())
    const float ramp[8] = {1, 2, 3, 4, 5, 6, 7, 8}; float* d; cudaMalloc(&d, 1024); cudaMemcpy(d, ramp, sizeof ramp, cudaMemcpyHostToDevice);
    cudaResourceDesc r{}; cudaTextureDesc t{}; cudaTextureObject_t o;
    r.resType = cudaResourceTypeLinear; r.res.linear = {d, cudaCreateChannelDesc<float>(), 32}; cudaCreateTextureObject(&o, &r, &t, nullptr); R(fetch<<<1, 1>>>(o))
    r.res.linear.sizeInBytes = 0; cudaCreateTextureObject(&o, &r, &t, nullptr); R(fetch<<<1, 1>>>(o))
    r.resType = cudaResourceTypePitch2D; r.res.pitch2D = {d, cudaCreateChannelDesc<float>(), 8, 1, 32}; cudaCreateTextureObject(&o, &r, &t, nullptr); R(fetch<<<1, 1>>>(o))
}
