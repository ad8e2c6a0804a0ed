// Which calls a capture forbids, in each mode and thread, and captures into graphs that exist.
#include <cstdio>
#include <cstring>
#include <cstdint>
#include <cuda_runtime.h>
// Prints a call's result, and clears the last error.
#define T(...) do { cudaError_t e_ = (__VA_ARGS__); printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(e_)); cudaGetLastError(); fflush(stdout); } while (0)
#define V(...) do { printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__)); fflush(stdout); } while (0)
#define H(name) printf("== %s\n", name)
#include <thread>
__global__ void add(int* p, int n) { atomicAdd(p, n); }
__device__ int variable;
cudaStream_t s, t, other; cudaEvent_t e, old; cudaGraph_t g; int* d;
void begin(int mode = 0, unsigned flags = cudaStreamNonBlocking) { cudaStreamCreateWithFlags(&s, flags); cudaStreamCreateWithFlags(&t, flags); cudaEventCreate(&e); cudaStreamBeginCapture(s, cudaStreamCaptureMode(mode)); add<<<1, 1, 0, s>>>(d, 1); }
void end(const char* name, cudaError_t result) {
    cudaGetLastError(); g = nullptr; const cudaError_t error = cudaStreamEndCapture(s, &g); size_t n = 0; if (error == cudaSuccess) cudaGraphGetNodes(g, nullptr, &n);
    printf("%s: %s; end %s, %zu nodes\n", name, cudaGetErrorName(result), cudaGetErrorName(error), n); cudaGetLastError(); fflush(stdout);
}
// Makes the call during a global capture, a relaxed one, or a global one of a blocking stream.
#define G(...) do { begin(); end(#__VA_ARGS__, (__VA_ARGS__)); } while (0)
#define R(...) do { begin(2); end("relaxed " #__VA_ARGS__, (__VA_ARGS__)); } while (0)
#define B(...) do { begin(0, 0); end("blocking " #__VA_ARGS__, (__VA_ARGS__)); } while (0)
cudaError_t fork_to(cudaStream_t to) { cudaEventRecord(e, s); return cudaStreamWaitEvent(to, e); }
cudaError_t launch(cudaStream_t in, int threads = 1) { add<<<1, threads, 0, in>>>(d, 0); return cudaGetLastError(); }
cudaError_t in_mode(int mode, cudaError_t (*call)()) { auto m = cudaStreamCaptureMode(mode); cudaThreadExchangeStreamCaptureMode(&m); const cudaError_t r = call(); cudaThreadExchangeStreamCaptureMode(&m); return r; }
template <class F> cudaError_t elsewhere(F f) { cudaError_t r; std::thread([&] { cudaSetDevice(0); r = f(); }).join(); return r; }
cudaError_t allocate() { void* p; return cudaMalloc(&p, 4); }
int value() { int v = -1; cudaDeviceSynchronize(); cudaMemcpy(&v, d, 4, cudaMemcpyDeviceToHost); cudaMemset(d, 0, 4); cudaDeviceSynchronize(); return v; }
int main() {
    cudaMalloc(&d, 4096); cudaMemset(d, 0, 4096); launch(0); cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking); cudaEventCreate(&old); cudaEventRecord(old, other); cudaDeviceSynchronize();
    static int host[4096]; void *p, *q; size_t size; float ms; int n; unsigned flags; unsigned long long id; cudaGraph_t empty, h; cudaGraphCreate(&empty, 0); cudaGraphExec_t x, y; cudaGraphInstantiate(&x, empty, 0); cudaStreamCaptureStatus status; cudaMemcpyToSymbol(variable, host, 4);
    cudaMemPool_t pool; cudaDeviceGetDefaultMemPool(&pool, 0); cudaEvent_t unused; cudaEventCreate(&unused); cudaGraphExecUpdateResultInfo info; cudaArray_t array; const auto format = cudaCreateChannelDesc<float>(); int* managed; cudaMallocManaged(&managed, 64);
    H("modes");
    for (int capture = 0; capture < 3; ++capture) for (int thread = 0; thread < 3; ++thread) {
        printf("capture mode %d, thread mode %d\n", capture, thread);
        begin(capture); end("own thread", in_mode(thread, allocate)); begin(capture); end("another thread", elsewhere([&] { return in_mode(thread, allocate); }));
    }
    for (int capture = 0; capture < 3; ++capture) { begin(capture); end("ended by another thread", elsewhere([&] { return cudaStreamEndCapture(s, &h); })); }
    begin(1); end("another thread waits for the device", elsewhere([] { return cudaDeviceSynchronize(); }));
    G(elsewhere([] { return launch(s); }));
    H("unsafe calls");
    G(cudaMallocHost(&p, 4)); G(cudaMallocManaged(&p, 4)); G(cudaMallocPitch(&p, &size, 4, 4)); G(cudaMallocArray(&array, &format, 4, 4)); G(cudaFreeHost(nullptr)); G(cudaMallocHost(&p, 0));
    G(cudaEventQuery(unused)); G(cudaEventSynchronize(unused)); G(cudaEventElapsedTime(&ms, old, old)); G(cudaEventRecord(old, other)); G(cudaStreamWaitEvent(other, old)); G(cudaEventDestroy(e)); G(cudaStreamDestroy(t));
    G(cudaGraphLaunch(x, other)); G(cudaGraphUpload(x, other)); G(cudaGraphUpload(x, s)); G(cudaGraphExecUpdate(x, empty, &info)); G(cudaGraphClone(&h, empty)); G(cudaGraphDestroy(h)); cudaGraphInstantiate(&y, empty, 0); G(cudaGraphExecDestroy(y));
    cudaMallocAsync(&p, 4, other); G(cudaFreeAsync(p, other)); G(cudaMemPoolTrimTo(pool, 0)); G(cudaDeviceGraphMemTrim(0)); G(cudaDeviceGetLimit(&size, cudaLimitStackSize)); G(cudaMemcpyToSymbol(variable, host, 4)); G(cudaMemcpyAsync(host, d, 4, cudaMemcpyDefault, other));
    G(cudaStreamAddCallback(other, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 0)); G(cudaStreamAttachMemAsync(other, managed)); G(cudaStreamSynchronize(0)); G(cudaStreamGetFlags(other, &flags));
    R(cudaFree(nullptr)); cudaMalloc(&p, 4); R(cudaFree(p)); R(cudaEventQuery(old)); R(cudaGraphInstantiate(&y, empty, 0)); R(cudaMallocAsync(&p, 4, other)); R(cudaDeviceSetLimit(cudaLimitStackSize, 2048)); R(cudaStreamQuery(s)); R(cudaGraphLaunch(x, s));
    H("the captured stream");
    G(cudaStreamGetPriority(s, &n)); R(cudaStreamGetFlags(s, &flags)); G(cudaStreamGetId(s, &id)); G(cudaStreamGetDevice(s, &n)); G(cudaMemsetAsync(nullptr, 0, 4, s)); G(cudaMemcpyAsync(host, host + 1, 4, cudaMemcpyHostToHost, s)); G(launch(other, 2000)); G(cudaMallocAsync(&p, 0, s)); G(cudaFreeAsync(nullptr, s));
    G((cudaStreamQuery(s), launch(s))); G((cudaStreamQuery(s), allocate())); G((cudaStreamQuery(s), cudaMallocAsync(&p, 4, s))); G((cudaMallocAsync(&q, 4, s), cudaFreeAsync(q, s), cudaFreeAsync(q, s)));
    G(cudaMemsetAsync(d, 0, 8192, s)); if (g) T(cudaGraphInstantiate(&y, g, 0)); G(cudaMemcpyAsync(d, d + 8, 8192, cudaMemcpyDefault, s)); G(cudaLaunchHostFunc(s, nullptr, nullptr));
    H("the legacy stream");
    B(launch(0)); B(cudaStreamIsCapturing(0, &status)); B(cudaStreamSynchronize(0)); B(cudaStreamQuery(0)); B(cudaEventRecord(old, 0)); B(cudaMemset(d + 1, 0, 4)); B(launch(t)); G(launch(0)); G(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    H("forks");
    G((fork_to(t), launch(t))); cudaStreamIsCapturing(t, &status); V(status); G((fork_to(t), cudaStreamSynchronize(t))); G((fork_to(t), cudaStreamDestroy(t))); G((fork_to(t), launch(t), cudaStreamDestroy(t)));
    G((fork_to(t), launch(t), cudaEventRecord(e, t), cudaStreamWaitEvent(s, e), cudaStreamDestroy(t))); G((fork_to(t), cudaStreamBeginCapture(t, cudaStreamCaptureModeGlobal))); G((cudaEventRecord(e, s), cudaStreamQuery(s), cudaStreamWaitEvent(t, e)));
    G((cudaEventRecord(e, s), cudaStreamWaitEvent(s, e, cudaEventWaitExternal))); G((cudaEventRecordWithFlags(e, s, cudaEventRecordExternal), cudaStreamWaitEvent(t, e))); T(cudaEventQuery(e));
    G((cudaEventRecord(e, s), cudaEventRecord(e, other))); T(cudaEventSynchronize(e));
    begin(); fork_to(t); T(cudaStreamDestroy(s)); cudaStreamIsCapturing(t, &status); V(status); T(allocate());
    H("a graph under capture");
    const cudaGraphNode_t* last; cudaGraphNode_t node, first;
    R((cudaStreamGetCaptureInfo(s, &status, &id, &h), cudaGraphDestroy(h))); R((cudaStreamGetCaptureInfo(s, &status, &id, &h), cudaGraphInstantiate(&y, h, 0))); R((cudaStreamGetCaptureInfo(s, &status, &id, &h), cudaGraphAddEmptyNode(&node, h, nullptr, 0)));
    begin(); cudaStreamGetCaptureInfo(s, &status, &id, &h, &last, nullptr, &size); first = last[0]; cudaGraphAddEmptyNode(&node, h, nullptr, 0);
    T(cudaStreamUpdateCaptureDependencies(s, &node, nullptr, 1, cudaStreamAddCaptureDependencies)); cudaStreamGetCaptureInfo(s, &status, &id, &h, &last, nullptr, &size); V(size);
    T(cudaStreamUpdateCaptureDependencies(s, &first, nullptr, 1, cudaStreamSetCaptureDependencies)); cudaStreamGetCaptureInfo(s, &status, &id, &h, &last, nullptr, &size); V(size); end("one node left out", launch(s));
    G(cudaStreamUpdateCaptureDependencies(s, nullptr, nullptr, 0, cudaStreamSetCaptureDependencies)); G(cudaStreamUpdateCaptureDependencies(other, nullptr, nullptr, 0, 0)); G(cudaStreamUpdateCaptureDependencies(s, nullptr, nullptr, 0, 7));
    H("capture into a graph"); cudaGraphCreate(&h, 0); cudaGraphAddEmptyNode(&first, h, nullptr, 0); cudaGraphAddEmptyNode(&node, h, nullptr, 0);
    T(cudaStreamBeginCaptureToGraph(other, h, &first, nullptr, 1, cudaStreamCaptureModeGlobal)); add<<<1, 1, 0, other>>>(d, 5); T(cudaStreamEndCapture(other, &g)); V(g == h);
    T(cudaGraphGetEdges(h, nullptr, nullptr, nullptr, &size)); V(size); value(); T(cudaGraphInstantiate(&y, h, 0)); T(cudaGraphLaunch(y, other)); V(value());
    T(cudaStreamBeginCaptureToGraph(other, h, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal)); add<<<1, 1, 0, other>>>(d, 5); T(cudaStreamEndCapture(other, nullptr)); T(cudaGraphGetNodes(h, nullptr, &size)); V(size);
    T(cudaStreamBeginCaptureToGraph(other, empty, &first, nullptr, 1, cudaStreamCaptureModeGlobal)); cudaStreamEndCapture(other, &g);
}
