// Conditional graph nodes.
#include <cstdio>
#include <cstring>
#include <cstdint>
#include <cuda_runtime.h>
// Prints a call's result, and clears the last error.
#define T(...) do { cudaError_t e_ = (__VA_ARGS__); printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(e_)); cudaGetLastError(); fflush(stdout); } while (0)
#define V(...) do { printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__)); fflush(stdout); } while (0)
#define H(name) printf("== %s\n", name)
typedef cudaGraphConditionalHandle Handle;
__global__ void digit(int* p, int n) { *p = *p * 10 + n; }
__global__ void set(Handle h, const int* to) { cudaGraphSetConditional(h, *to); }
__global__ void count_down(Handle h, int* left) { cudaGraphSetConditional(h, --*left > 0); }
__global__ void store(int* p, int n) { *p = n; }
int* d; cudaStream_t s, t; cudaGraph_t* bodies; cudaGraphNode_t last;
cudaGraph_t fresh() { cudaGraph_t g; cudaGraphCreate(&g, 0); return g; }
Handle handle(cudaGraph_t g, unsigned value = 0, unsigned flags = cudaGraphCondAssignDefault) { Handle h = 0; cudaGraphConditionalHandleCreate(&h, g, value, flags); return h; }
cudaError_t conditional(cudaGraph_t g, Handle h, cudaGraphConditionalNodeType type, unsigned size, cudaGraphNode_t after = nullptr) {
    cudaGraphNodeParams p = {cudaGraphNodeTypeConditional}; p.conditional.handle = h; p.conditional.type = type; p.conditional.size = size;
    const cudaError_t e = cudaGraphAddNode(&last, g, &after, nullptr, after != nullptr, &p); bodies = p.conditional.phGraph_out; return e;
}
// Captures the statements into the graph, after the node, and leaves the last of their nodes in `last`.
#define INTO(g, after, ...) do { cudaGraphNode_t a_ = after; cudaStreamBeginCaptureToGraph(t, g, &a_, nullptr, a_ != nullptr, cudaStreamCaptureModeRelaxed); __VA_ARGS__; cudaStreamCaptureStatus st_; const cudaGraphNode_t* l_; size_t n_ = 0; cudaStreamGetCaptureInfo(t, &st_, nullptr, nullptr, &l_, nullptr, &n_); if (n_) last = l_[0]; cudaStreamEndCapture(t, nullptr); } while (0)
#define K <<<1, 1, 0, t>>>
int run(cudaGraphExec_t x, int input) { int v[2] = {0, input}; cudaMemcpy(d, v, 8, cudaMemcpyHostToDevice); cudaDeviceSynchronize(); if (cudaGraphLaunch(x, s) != cudaSuccess) return -1; cudaStreamSynchronize(s); cudaMemcpy(v, d, 4, cudaMemcpyDeviceToHost); return v[0]; }
cudaGraph_t choice(cudaGraphConditionalNodeType type, unsigned size, int first = 1) {
    cudaGraph_t g = fresh(); Handle h = handle(g); INTO(g, nullptr, set K (h, d + 1)); conditional(g, h, type, size, last); const cudaGraphNode_t node = last;
    for (unsigned i = 0; i < size; ++i) INTO(bodies[i], nullptr, digit K (d, first + i));
    INTO(g, node, digit K (d, 9)); return g;
}
void instantiate(const char* name, cudaGraph_t g) { cudaGraphExec_t x; cudaGraphInstantiateParams p{}; const cudaError_t e = cudaGraphInstantiateWithParams(&x, g, &p); printf("%s: %s, result %d\n", name, cudaGetErrorName(e), p.result_out); cudaGetLastError(); }
int main() {
    cudaMalloc(&d, 4096); cudaStreamCreate(&s); cudaStreamCreate(&t); cudaGraph_t g, other; cudaGraphExec_t x, y; Handle h; cudaGraphNode_t n; cudaGraphNodeType type;
    H("if"); g = choice(cudaGraphCondTypeIf, 1); T(cudaGraphInstantiate(&x, g, 0)); V(run(x, 0)); V(run(x, 1)); V(run(x, 256));
    T(cudaGraphInstantiate(&y, g, 0)); T(cudaGraphClone(&other, g)); T(cudaGraphAddChildGraphNode(&n, fresh(), nullptr, 0, g)); T(cudaGraphDestroy(g)); V(run(x, 1));
    { cudaGraphExecUpdateResultInfo r{}; T(cudaGraphExecUpdate(x, choice(cudaGraphCondTypeIf, 1, 5), &r)); V(r.result); V(run(x, 1)); V(run(x, 0)); T(cudaGraphExecUpdate(x, choice(cudaGraphCondTypeIf, 2), &r)); V(r.result); }
    H("else"); T(cudaGraphInstantiate(&x, choice(cudaGraphCondTypeIf, 2), 0)); V(run(x, 0)); V(run(x, 2));
    H("switch"); T(cudaGraphInstantiate(&x, choice(cudaGraphCondTypeSwitch, 3), 0)); for (int i = -1; i < 4; ++i) V(run(x, i));
    H("while"); g = fresh(); h = handle(g, 1); T(conditional(g, h, cudaGraphCondTypeWhile, 1)); n = last; cudaGraphNodeGetType(n, &type); V(type);
    INTO(bodies[0], nullptr, digit K (d, 1); cudaMemcpyAsync(d + 3, d, 4, cudaMemcpyDefault, t); cudaMemsetAsync(d + 4, 0, 4, t); count_down K (h, d + 1)); INTO(g, n, digit K (d, 9)); T(cudaGraphInstantiate(&x, g, 0)); V(run(x, 4)); V(run(x, 1)); T(cudaGraphNodeSetEnabled(x, n, 0));
    H("a loop that never starts"); g = fresh(); h = handle(g, 0); conditional(g, h, cudaGraphCondTypeWhile, 1); INTO(bodies[0], nullptr, digit K (d, 1); count_down K (h, d + 1)); T(cudaGraphInstantiate(&x, g, 0)); V(run(x, 3));
    H("nested loops"); g = fresh(); h = handle(g, 1); conditional(g, h, cudaGraphCondTypeWhile, 1); other = bodies[0];
    { Handle inner = handle(other, 0, 0); INTO(other, nullptr, store K (d + 2, 2); set K (inner, d + 2)); T(conditional(other, inner, cudaGraphCondTypeWhile, 1, last)); n = last; INTO(bodies[0], nullptr, digit K (d, 1); count_down K (inner, d + 2)); INTO(other, n, digit K (d, 2); count_down K (h, d + 1)); }
    T(cudaGraphInstantiate(&x, g, 0)); V(run(x, 3));
    H("an inner handle of the outer graph"); g = fresh(); h = handle(g, 1); conditional(g, h, cudaGraphCondTypeWhile, 1); other = bodies[0];
    { Handle inner = handle(g, 1); T(conditional(other, inner, cudaGraphCondTypeIf, 1)); n = last; if (bodies) { INTO(bodies[0], nullptr, digit K (d, 1); set K (inner, d)); INTO(other, n, count_down K (h, d + 1)); T(cudaGraphInstantiate(&x, g, 0)); V(run(x, 2)); } }
    H("an inner default"); g = fresh(); h = handle(g, 1); conditional(g, h, cudaGraphCondTypeWhile, 1); other = bodies[0];
    { Handle inner = handle(other, 1); conditional(other, inner, cudaGraphCondTypeIf, 1); n = last; INTO(bodies[0], nullptr, digit K (d, 1); store K (d + 2, 0); set K (inner, d + 2)); INTO(other, n, count_down K (h, d + 1)); T(cudaGraphInstantiate(&x, g, 0)); V(run(x, 3)); V(run(x, 3)); }
    H("during a capture"); cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal); { cudaStreamCaptureStatus status; const cudaGraphNode_t* after; size_t count; cudaStreamGetCaptureInfo(s, &status, nullptr, &g); h = handle(g); set<<<1, 1, 0, s>>>(h, d + 1);
      cudaStreamGetCaptureInfo(s, &status, nullptr, &g, &after, nullptr, &count); T(conditional(g, h, cudaGraphCondTypeIf, 1, after[0])); T(cudaStreamUpdateCaptureDependencies(s, &last, nullptr, 1, cudaStreamSetCaptureDependencies)); INTO(bodies[0], nullptr, digit K (d, 4)); digit<<<1, 1, 0, s>>>(d, 9); }
    T(cudaStreamEndCapture(s, &g)); T(cudaGraphInstantiate(&x, g, 0)); V(run(x, 0)); V(run(x, 1));
    H("mistakes"); g = fresh(); T(cudaGraphConditionalHandleCreate(&h, g, 0, 2)); h = handle(g); instantiate("an unused handle", g);
    T(conditional(g, h, cudaGraphCondTypeIf, 0)); T(conditional(g, h, cudaGraphCondTypeIf, 3)); T(conditional(g, h, cudaGraphCondTypeWhile, 2)); T(conditional(g, h, cudaGraphCondTypeSwitch, 0)); T(conditional(g, h, cudaGraphConditionalNodeType(7), 1));
    T(conditional(g, h, cudaGraphCondTypeIf, 1)); other = bodies[0]; instantiate("an empty body", g); T(conditional(g, h, cudaGraphCondTypeIf, 1)); instantiate("a body on its own", other);
    g = fresh(); conditional(g, handle(g), cudaGraphCondTypeIf, 1); { cudaHostNodeParams call{[](void*) {}, nullptr}; T(cudaGraphAddHostNode(&n, bodies[0], nullptr, 0, &call)); } instantiate("a host node in a body", g);
    g = fresh(); conditional(g, handle(g), cudaGraphCondTypeIf, 1); { cudaEvent_t e; cudaEventCreate(&e); T(cudaGraphAddEventRecordNode(&n, bodies[0], nullptr, 0, e)); } instantiate("an event in a body", g);
    g = fresh(); conditional(g, handle(g), cudaGraphCondTypeIf, 1); { cudaMemAllocNodeParams p{}; p.poolProps.allocType = cudaMemAllocationTypePinned; p.poolProps.location = {cudaMemLocationTypeDevice, 0}; p.bytesize = 4; T(cudaGraphAddMemAllocNode(&n, bodies[0], nullptr, 0, &p)); } instantiate("an allocation in a body", g);
    g = fresh(); T(conditional(g, handle(fresh()), cudaGraphCondTypeIf, 1)); instantiate("another graph's handle", g);
    g = fresh(); conditional(g, handle(g), cudaGraphCondTypeIf, 1); T(cudaGraphDestroyNode(last));
    g = fresh(); conditional(g, handle(g), cudaGraphCondTypeIf, 1); T(cudaGraphDestroy(bodies[0]));
}
