// Reading and changing the nodes of graphs, child graphs, user objects and the memory of graphs.
#include <cstdio>
#include <cstring>
#include <cstdint>
#include <cuda_runtime.h>
// Prints a call's result, and clears the last error.
#define T(...) do { cudaError_t e_ = (__VA_ARGS__); printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(e_)); cudaGetLastError(); fflush(stdout); } while (0)
#define V(...) do { printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__)); fflush(stdout); } while (0)
#define H(name) printf("== %s\n", name)
#include <atomic>
#include <chrono>
#include <thread>
__global__ void add(int* p, int n) { atomicAdd(p, n); }
__global__ void times(int* p, int n) { *p *= n; }
__device__ int variable[4];
int* d; cudaStream_t s; std::atomic<int> calls;
void count_call(void* by) { calls += int(intptr_t(by)); }
int settled() { cudaDeviceSynchronize(); std::this_thread::sleep_for(std::chrono::milliseconds(50)); return calls.exchange(0); }
int value() { int v = -1; cudaDeviceSynchronize(); cudaMemcpy(&v, d, 4, cudaMemcpyDeviceToHost); cudaMemset(d, 0, 4); cudaDeviceSynchronize(); return v; }
cudaGraph_t fresh() { cudaGraph_t g; cudaGraphCreate(&g, 0); return g; }
cudaGraphExec_t ready(cudaGraph_t g) { cudaGraphExec_t x = nullptr; cudaGraphInstantiate(&x, g, 0); return x; }
int run(cudaGraphExec_t x) { return cudaGraphLaunch(x, s) == cudaSuccess ? value() : -1; }
cudaGraphNode_t kernel(cudaGraph_t g, void (*f)(int*, int), int n, cudaGraphNode_t after = nullptr) { void* args[] = {&d, &n}; cudaKernelNodeParams k{(void*)f, 1, 1, 0, args, nullptr}; cudaGraphNode_t node; cudaGraphAddKernelNode(&node, g, &after, after != nullptr, &k); return node; }
cudaGraph_t adding(int n) { cudaGraph_t g = fresh(); kernel(g, add, n); return g; }
cudaGraph_t holding(cudaGraph_t child) { cudaGraph_t g = fresh(); cudaGraphNode_t n; cudaGraphAddChildGraphNode(&n, g, nullptr, 0, child); return g; }
cudaGraph_t filling(size_t width, size_t height, unsigned size = 4, size_t pitch = 256) { cudaGraph_t g = fresh(); cudaMemsetParams m{d, pitch, 1, size, width, height}; cudaGraphNode_t n; cudaGraphAddMemsetNode(&n, g, nullptr, 0, &m); return g; }
cudaGraph_t copying(size_t width, size_t height) { cudaGraph_t g; cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal); cudaMemcpy2DAsync(d, 64, d + 512, 64, width, height, cudaMemcpyDefault, s); cudaStreamEndCapture(s, &g); return g; }
void update(const char* name, cudaGraph_t from, cudaGraph_t to) {
    cudaGraphExec_t x = ready(from); cudaGraphExecUpdateResultInfo r{}; const cudaError_t e = cudaGraphExecUpdate(x, to, &r); cudaGetLastError();
    printf("update, %s: %s, result %d, has nodes %d %d, value %d\n", name, cudaGetErrorName(e), r.result, r.errorNode != nullptr, r.errorFromNode != nullptr, run(x));
}
long long memory(cudaGraphMemAttributeType a) { uint64_t v = 7; cudaDeviceSynchronize(); return cudaDeviceGetGraphMemAttribute(0, a, &v) == cudaSuccess ? (long long)v : -1; }
void report(const char* when) { printf("%s: used %lld, at most %lld; reserved %lld, at most %lld\n", when, memory(cudaGraphMemAttrUsedMemCurrent), memory(cudaGraphMemAttrUsedMemHigh), memory(cudaGraphMemAttrReservedMemCurrent), memory(cudaGraphMemAttrReservedMemHigh)); }
int main() {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    cudaMalloc(&d, 4096); cudaMemset(d, 0, 4096); cudaStreamCreate(&s); int* pinned; cudaMallocHost(&pinned, 64); pinned[0] = 9; pinned[1] = 10;
    cudaGraph_t g = fresh(), h, child; cudaGraphNode_t a = kernel(g, add, 3), b = kernel(g, times, 5, a), n, list[4]; cudaGraphExec_t x, y; size_t count; unsigned on; unsigned long long flags;
    H("edges"); count = 4; T(cudaGraphNodeGetDependencies(b, list, nullptr, &count)); V(count); V(list[0] == a); V(list[1] == nullptr); T(cudaGraphNodeGetDependentNodes(a, nullptr, nullptr, &count)); V(count);
    count = 0; T(cudaGraphGetRootNodes(g, list, &count)); count = 0; T(cudaGraphNodeGetDependencies(b, list, nullptr, &count)); count = 0; T(cudaGraphGetEdges(g, list, list + 2, nullptr, &count)); count = 0; T(cudaGraphGetNodes(fresh(), list, &count));
    T(cudaGraphClone(&h, g)); T(cudaGraphNodeFindInClone(&n, b, h)); V(n != b); T(cudaGraphNodeFindInClone(&n, b, g));
    T(cudaGraphRemoveDependencies(g, &b, &a, nullptr, 1)); T(cudaGraphRemoveDependencies(g, &a, &b, nullptr, 1)); update("an edge less", h, g); update("an edge more", g, h); T(cudaGraphAddDependencies(g, &a, &b, nullptr, 1)); T(cudaGraphAddDependencies(g, &a, &b, nullptr, 1));
    H("instantiating"); cudaGraphInstantiateParams how{cudaGraphInstantiateFlagUpload | cudaGraphInstantiateFlagAutoFreeOnLaunch, s}; T(cudaGraphInstantiateWithParams(&x, g, &how)); V(how.result_out); T(cudaGraphExecGetFlags(x, &flags)); V(flags);
    T(cudaGraphNodeGetEnabled(x, a, &on)); V(on); cudaGraphNodeSetEnabled(x, a, 0); cudaGraphNodeGetEnabled(x, a, &on); V(on);
    cudaGraphAddDependencies(g, &b, &a, nullptr, 1); T(cudaGraphInstantiateWithParams(&x, g, &how)); V(how.result_out);
    H("copies"); g = fresh(); cudaMemcpy3DParms c{}; T(cudaGraphAddMemcpyNode1D(&a, g, nullptr, 0, d, pinned, 4, cudaMemcpyHostToDevice)); T(cudaGraphMemcpyNodeGetParams(a, &c));
    V(c.dstPtr.ptr == d); V(c.srcPtr.ptr == pinned); V(c.extent.width); V(c.extent.height); V(c.extent.depth); V(c.kind); V(c.srcPtr.pitch); V(c.srcPtr.ysize);
    c.srcPtr.ptr = pinned + 1; T(cudaGraphMemcpyNodeSetParams(a, &c)); x = ready(g); V(run(x)); T(cudaGraphExecMemcpyNodeSetParams1D(x, a, d, pinned, 4, cudaMemcpyHostToDevice)); V(run(x));
    T(cudaGraphExecMemcpyNodeSetParams1D(x, a, d, pinned, 0, cudaMemcpyHostToDevice)); T(cudaGraphMemcpyNodeSetParams1D(a, d, pinned, 8, cudaMemcpyDefault));
    g = fresh(); T(cudaGraphAddMemcpyNodeToSymbol(&a, g, nullptr, 0, variable, pinned, 8, 4, cudaMemcpyHostToDevice)); T(cudaGraphAddMemcpyNodeFromSymbol(&b, g, &a, 1, d, variable, 4, 8, cudaMemcpyDeviceToDevice)); x = ready(g); V(run(x));
    T(cudaGraphExecMemcpyNodeSetParamsFromSymbol(x, b, d, variable, 4, 4, cudaMemcpyDeviceToDevice)); V(run(x)); T(cudaGraphMemcpyNodeSetParamsToSymbol(a, variable, pinned, 4, 8, cudaMemcpyHostToDevice)); V(run(ready(g))); T(cudaGraphMemcpyNodeSetParamsToSymbol(a, variable, pinned, 4, 16, cudaMemcpyHostToDevice));
    update("wider plane copy", copying(4, 2), copying(8, 2)); update("row copy to plane", copying(4, 1), copying(4, 2));
    H("fills"); g = filling(2, 3); count = 1; cudaGraphGetNodes(g, &a, &count); cudaMemsetParams m{}; T(cudaGraphMemsetNodeGetParams(a, &m)); V(m.pitch); V(m.elementSize); V(m.width); V(m.height); T(cudaGraphMemcpyNodeGetParams(a, &c));
    m.value = 4; T(cudaGraphMemsetNodeSetParams(a, &m)); x = ready(g); V(run(x)); m.height = 4; T(cudaGraphExecMemsetNodeSetParams(x, a, &m)); T(cudaGraphMemsetNodeSetParams(a, &m));
    update("wider plane", filling(2, 2), filling(3, 2)); update("other pitch", filling(2, 2), filling(2, 2, 4, 512)); update("row to plane", filling(2, 1), filling(2, 2)); update("other element", filling(4, 1), filling(4, 1, 1));
    H("host nodes"); g = fresh(); cudaHostNodeParams call{count_call, (void*)2}; cudaGraphAddHostNode(&a, g, nullptr, 0, &call); call = {}; T(cudaGraphHostNodeGetParams(a, &call)); V(call.userData); call.userData = (void*)3; T(cudaGraphHostNodeSetParams(a, &call)); x = ready(g); run(x); V(settled()); T(cudaGraphNodeSetEnabled(x, a, 0));
    H("events"); cudaEvent_t e, e2, got; cudaEventCreate(&e); cudaEventCreate(&e2); g = fresh(); cudaGraphAddEventRecordNode(&a, g, nullptr, 0, e); cudaGraphAddEventWaitNode(&b, g, &a, 1, e);
    T(cudaGraphEventRecordNodeSetEvent(a, e2)); T(cudaGraphEventRecordNodeGetEvent(a, &got)); V(got == e2); T(cudaGraphEventWaitNodeGetEvent(a, &got)); T(cudaGraphEventWaitNodeSetEvent(b, e2)); x = ready(g); T(cudaGraphExecEventRecordNodeSetEvent(x, a, e)); T(cudaGraphExecEventWaitNodeSetEvent(x, b, e)); run(x); { float ms; T(cudaEventElapsedTime(&ms, e, e)); T(cudaEventElapsedTime(&ms, e2, e2)); }
    H("kernel attributes"); g = fresh(); a = kernel(g, add, 1); b = kernel(g, add, 1); cudaKernelNodeAttrValue v{}; v.priority = -1; T(cudaGraphKernelNodeSetAttribute(a, cudaKernelNodeAttributePriority, &v)); T(cudaGraphKernelNodeCopyAttributes(b, a)); v = {}; T(cudaGraphKernelNodeGetAttribute(b, cudaKernelNodeAttributePriority, &v)); V(v.priority);
    cudaGraphKernelNodeGetAttribute(a, cudaKernelNodeAttributePriority, &v); V(v.priority); v.cooperative = 1; T(cudaGraphKernelNodeSetAttribute(a, cudaKernelNodeAttributeCooperative, &v)); v = {}; cudaGraphKernelNodeGetAttribute(a, cudaKernelNodeAttributeCooperative, &v); V(v.cooperative);
    v.clusterDim = {2, 1, 1}; T(cudaGraphKernelNodeSetAttribute(b, cudaKernelNodeAttributeClusterDimension, &v)); T(cudaGraphKernelNodeGetAttribute(a, cudaKernelNodeAttributeClusterDimension, &v)); V(v.clusterDim.x);
    H("stream attributes"); cudaStream_t t; cudaStreamCreateWithPriority(&t, 0, -2); v = {}; T(cudaStreamGetAttribute(t, cudaStreamAttributePriority, &v)); V(v.priority); T(cudaStreamGetAttribute(t, cudaStreamAttributeSynchronizationPolicy, &v)); V(v.syncPolicy);
    v = {}; v.accessPolicyWindow = {d, 1024, 0.5f, cudaAccessPropertyPersisting, cudaAccessPropertyStreaming}; T(cudaStreamSetAttribute(t, cudaStreamAttributeAccessPolicyWindow, &v)); cudaStream_t u; cudaStreamCreate(&u); T(cudaStreamCopyAttributes(u, t)); v = {}; T(cudaStreamGetAttribute(u, cudaStreamAttributeAccessPolicyWindow, &v)); V(v.accessPolicyWindow.hitProp);
    { int p = 1; cudaStreamGetPriority(u, &p); V(p); } T(cudaStreamSetAttribute(t, cudaLaunchAttributeCooperative, &v)); T(cudaCtxResetPersistingL2Cache());
    H("children"); h = adding(2); g = holding(h); kernel(h, add, 100); count = 1; cudaGraphGetNodes(g, &a, &count); T(cudaGraphChildGraphNodeGetGraph(a, &child)); V(child == h); x = ready(g); V(run(x));
    T(cudaGraphExecChildGraphNodeSetParams(x, a, adding(4))); V(run(x)); T(cudaGraphExecChildGraphNodeSetParams(x, a, h)); cudaGraphGetNodes(child, &b, &count); T(cudaGraphNodeSetEnabled(x, b, 0)); V(run(x));
    kernel(child, add, 10); V(run(ready(g))); T(cudaGraphDestroy(child)); update("child", holding(adding(1)), holding(adding(6))); update("larger child", holding(adding(1)), holding(h));
    H("any node"); g = fresh(); { int k = 8; void* args[] = {&d, &k}; cudaGraphNodeParams p = {cudaGraphNodeTypeKernel}; p.kernel.func = (void*)add; p.kernel.gridDim = p.kernel.blockDim = dim3(1); p.kernel.kernelParams = args;
      T(cudaGraphAddNode(&a, g, nullptr, nullptr, 0, &p)); k = 9; T(cudaGraphNodeSetParams(a, &p)); x = ready(g); V(run(x)); k = 10; T(cudaGraphExecNodeSetParams(x, a, &p)); V(run(x));
      cudaGraphNodeParams q = {cudaGraphNodeTypeEmpty}; T(cudaGraphAddNode(&b, g, &a, nullptr, 1, &q)); T(cudaGraphNodeSetParams(a, &q)); }
    H("user objects"); cudaUserObject_t o; T(cudaUserObjectCreate(&o, (void*)1, count_call, 1, 0)); T(cudaUserObjectCreate(&o, (void*)1, count_call, 0, cudaUserObjectNoDestructorSync));
    T(cudaUserObjectCreate(&o, (void*)1, count_call, 1, cudaUserObjectNoDestructorSync)); T(cudaUserObjectRetain(o, 2)); T(cudaUserObjectRelease(o, 2)); V(settled()); T(cudaUserObjectRelease(o, 1)); V(settled());
    cudaUserObjectCreate(&o, (void*)1, count_call, 1, cudaUserObjectNoDestructorSync); g = adding(1); T(cudaGraphRetainUserObject(g, o, 1, cudaGraphUserObjectMove)); x = ready(g); cudaGraphClone(&h, g); run(x); cudaGraphDestroy(g); cudaGraphDestroy(h); V(settled()); cudaGraphExecDestroy(x); V(settled());
    cudaUserObjectCreate(&o, (void*)1, count_call, 1, cudaUserObjectNoDestructorSync); g = fresh(); T(cudaGraphRetainUserObject(g, o, 2, 0)); cudaUserObjectRelease(o, 1); T(cudaGraphReleaseUserObject(g, o, 1)); V(settled()); T(cudaGraphReleaseUserObject(g, o, 1)); V(settled());
    H("memory"); report("at first"); cudaMemAllocNodeParams p{}, read{}; p.poolProps.allocType = cudaMemAllocationTypePinned; p.poolProps.location = {cudaMemLocationTypeDevice, 0}; T(cudaGraphAddMemAllocNode(&a, fresh(), nullptr, 0, &p)); p.bytesize = 1000; void* freed;
    g = fresh(); T(cudaGraphAddMemAllocNode(&a, g, nullptr, 0, &p)); T(cudaGraphMemAllocNodeGetParams(a, &read)); V(read.dptr == p.dptr); V(read.bytesize); V(read.poolProps.location.type); T(cudaFreeAsync(p.dptr, s)); b = kernel(g, add, 1, a); T(cudaGraphRemoveDependencies(g, &a, &b, nullptr, 1)); T(cudaGraphDestroyNode(b));
    h = fresh(); T(cudaGraphAddMemFreeNode(&n, h, nullptr, 0, p.dptr)); T(cudaGraphMemFreeNodeGetParams(n, &freed)); V(freed == p.dptr); T(cudaGraphAddMemFreeNode(&n, h, nullptr, 0, p.dptr)); T(cudaGraphAddMemFreeNode(&n, fresh(), nullptr, 0, p.dptr)); T(cudaGraphAddMemFreeNode(&n, g, &a, 1, p.dptr));
    g = fresh(); cudaGraphAddMemAllocNode(&a, g, nullptr, 0, &p); h = fresh(); cudaGraphAddMemFreeNode(&n, h, nullptr, 0, p.dptr);
    x = ready(g); y = ready(h); report("instantiated"); T(cudaGraphLaunch(y, s)); T(cudaGraphLaunch(x, s)); report("allocated"); T(cudaDeviceGraphMemTrim(0)); report("trimmed in use"); T(cudaGraphLaunch(y, s)); report("freed"); T(cudaGraphLaunch(y, s)); T(cudaDeviceGraphMemTrim(0)); report("trimmed");
    { uint64_t zero = 0, one = 1; T(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &one)); T(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &zero)); T(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &zero)); } report("reset");
    T(cudaGraphExecDestroy(x)); T(cudaGraphInstantiate(&x, g, 0)); T(cudaGraphLaunch(x, s)); cudaGraphExecDestroy(x); cudaGraphDestroy(g); cudaGraphExecDestroy(y); cudaGraphDestroy(h); T(cudaMemset(p.dptr, 0, 4)); T(cudaFree(p.dptr)); cudaDeviceGraphMemTrim(0);
    g = fresh(); cudaGraphAddMemAllocNode(&a, g, nullptr, 0, &p); T(cudaGraphAddMemFreeNode(&n, g, nullptr, 0, p.dptr));
    const auto scratch = [&](size_t bytes, int k) { cudaGraph_t made; void* at; cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal); cudaMallocAsync(&at, bytes, s); add<<<1, 1, 0, s>>>(d, k); cudaFreeAsync(at, s); cudaStreamEndCapture(s, &made); return made; };
    x = ready(scratch(40 << 20, 1)); run(x); report("a graph that frees its own"); update("with memory", scratch(64, 1), scratch(64, 2));
    H("a child that is moved"); { cudaGraphNodeParams q = {cudaGraphNodeTypeGraph}; h = q.graph.graph = scratch(64, 3); q.graph.ownership = cudaGraphChildGraphOwnershipMove; g = fresh(); T(cudaGraphAddNode(&a, g, nullptr, nullptr, 0, &q)); cudaGraphChildGraphNodeGetGraph(a, &child); V(child == h); V(run(ready(g))); T(cudaGraphClone(&child, g)); }
    H("pools"); cudaMemPool_t pool, same; cudaDeviceGetDefaultMemPool(&pool, 0); cudaMemAccessFlags access; cudaMemAccessDesc desc{{cudaMemLocationTypeDevice, 0}, cudaMemAccessFlagsProtReadWrite}; T(cudaMemPoolGetAccess(&access, pool, &desc.location)); V(access); T(cudaMemPoolSetAccess(pool, &desc, 1)); desc.flags = cudaMemAccessFlagsProtNone; T(cudaMemPoolSetAccess(pool, &desc, 1));
    T(cudaMemGetDefaultMemPool(&same, &desc.location, cudaMemAllocationTypePinned)); V(same == pool); T(cudaMemSetMemPool(&desc.location, cudaMemAllocationTypePinned, pool)); T(cudaMemGetMemPool(&same, &desc.location, cudaMemAllocationTypePinned));
    p.poolProps.maxSize = 1000; T(cudaMemPoolCreate(&pool, &p.poolProps)); T(cudaMallocFromPoolAsync(&freed, 1 << 20, pool, s)); T(cudaMallocFromPoolAsync(&freed, 40 << 20, pool, s));
    H("limits"); for (size_t bytes : {size_t(600000), size_t(3000001)}) { T(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, bytes)); cudaDeviceGetLimit(&count, cudaLimitPrintfFifoSize); V(count); } T(cudaDeviceGetLimit(&count, cudaLimit(77)));
}
