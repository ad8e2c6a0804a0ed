// Prints what the CUDA runtime answers in corner cases: `api_probe [GROUP]`. Each group runs in a process of its own.
#include <cuda_profiler_api.h>
#include <cuda_runtime.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

// Prints the call, its result, and the last error where that differs from the result.
#define SHOW(...) show(#__VA_ARGS__, __VA_ARGS__)
#define LAUNCH(...) do { __VA_ARGS__; printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(cudaGetLastError())); } while (0)
#define VALUE(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))

static void show(const char* call, cudaError_t result) {
  cudaError_t last = cudaGetLastError();
  printf("%s: %s", call, cudaGetErrorName(result));
  if (last != result) printf(", last error %s", cudaGetErrorName(last));
  printf("\n");
}

__device__ int table[4] = {1, 2, 3, 4};
__constant__ int factors[8];
__global__ void nothing() {}
__global__ void store(int* p) { *p = 1; }
__global__ void __launch_bounds__(128) bounded(int* p) {
  __shared__ int cells[1024];
  cells[threadIdx.x] = *p;
  __syncthreads();
  *p = cells[*p & 1023];
}
__global__ void trap() { asm volatile("trap;"); }
__global__ void greet() { printf("from the device\n"); }

constexpr auto HtoH = cudaMemcpyHostToHost, HtoD = cudaMemcpyHostToDevice, DtoH = cudaMemcpyDeviceToHost,
               DtoD = cudaMemcpyDeviceToDevice, Any = cudaMemcpyDefault;
alignas(4096) static char host[16384], other[16384];
static char *device, *second, *pinned, *managed, *freed;
static void* p;
static size_t size, total;
static int n, m;
static unsigned flags;
static float ms;
static cudaStream_t stream;
static cudaEvent_t event, later;
static volatile bool gate_open;
static void CUDART_CB gate(void*) { while (!gate_open) usleep(100); }

static void allocate() {
  cudaMalloc(&device, 1000);
  cudaMalloc(&second, 4096);
  cudaMallocHost(&pinned, 1000);
  cudaMallocManaged(&managed, 1000);
  cudaMalloc(&freed, 4 << 20);
  cudaFree(freed);
}

static void allocation() {
  allocate();
  p = host; SHOW(cudaMalloc(&p, 0)); VALUE(p == nullptr);
  p = host; SHOW(cudaMallocHost(&p, 0)); VALUE(p == nullptr);
  p = host; SHOW(cudaMallocManaged(&p, 0)); VALUE(p == nullptr);
  p = host; SHOW(cudaMalloc(&p, size_t(1) << 50)); VALUE(p == nullptr);
  SHOW(cudaMalloc(&p, SIZE_MAX));
  SHOW(cudaMalloc((void**)nullptr, 4));
  SHOW(cudaMallocHost((void**)nullptr, 4));
  SHOW(cudaMallocManaged((void**)nullptr, 4));
  SHOW(cudaMallocManaged(&p, 4, 0));
  SHOW(cudaMallocManaged(&p, 4, cudaMemAttachHost));
  SHOW(cudaMallocManaged(&p, 4, cudaMemAttachSingle));
  SHOW(cudaHostAlloc(&p, 4, 8));
  SHOW(cudaHostAlloc(&p, 4, cudaHostAllocWriteCombined));
  SHOW(cudaHostGetFlags(&flags, p)); VALUE(flags);
  SHOW(cudaHostGetFlags(&flags, pinned + 4)); VALUE(flags);
  SHOW(cudaHostGetFlags(&flags, host));
  SHOW(cudaHostGetFlags(&flags, device));
  SHOW(cudaMallocPitch(&p, &size, 1, 3)); VALUE(size);
  SHOW(cudaMallocPitch(&p, &size, 513, 3)); VALUE(size);
  SHOW(cudaMallocPitch(&p, &size, 0, 3)); VALUE(size); VALUE(p == nullptr);
  SHOW(cudaMallocPitch(&p, &size, 5, 0)); VALUE(size); VALUE(p == nullptr);
  SHOW(cudaMallocPitch(&p, &size, size_t(1) << 30, size_t(1) << 40));
  SHOW(cudaMallocPitch(&p, nullptr, 4, 4));
  SHOW(cudaMemGetInfo(&size, &total)); VALUE(size < total); VALUE(total);
  SHOW(cudaMemGetInfo(nullptr, &total));
  SHOW(cudaFree(host));
  SHOW(cudaFree(device + 4));
  SHOW(cudaFree(freed));
  SHOW(cudaFree(pinned));
  SHOW(cudaFree(managed + 4));
  SHOW(cudaFreeHost(nullptr));
  SHOW(cudaFreeHost(host));
  SHOW(cudaFreeHost(device));
  SHOW(cudaFreeHost(managed));
  SHOW(cudaFreeHost(pinned + 4));
  SHOW(cudaGetSymbolAddress(&p, table));
  SHOW(cudaFree(p));
}

static void attributes(const char* what, const void* pointer) {
  cudaPointerAttributes a;
  memset(&a, 0x55, sizeof a);
  show(what, cudaPointerGetAttributes(&a, pointer));
  auto name = [&](void* q) { return q == nullptr ? "null" : q == pointer ? "same" : "other"; };
  printf("  type %d, device %d, device pointer %s, host pointer %s\n", a.type, a.device, name(a.devicePointer), name(a.hostPointer));
}

static void pointers() {
  allocate();
  SHOW(cudaHostRegister(nullptr, 4096, 0));
  SHOW(cudaHostRegister(host, 0, 0));
  SHOW(cudaHostRegister(host, 4096, 0x40));
  SHOW(cudaHostRegister(pinned, 100, 0));
  SHOW(cudaHostRegister(device, 100, 0));
  SHOW(cudaHostRegister(managed, 100, 0));
  SHOW(cudaHostRegister((void*)0x10000, 4096, 0));
  SHOW(cudaHostUnregister(host));
  SHOW(cudaHostUnregister(nullptr));
  SHOW(cudaHostUnregister(pinned));
  SHOW(cudaHostUnregister(device));
  SHOW(cudaHostRegister(host + 8192, 100, cudaHostRegisterPortable | cudaHostRegisterReadOnly));
  SHOW(cudaHostGetFlags(&flags, host + 8192)); VALUE(flags);
  SHOW(cudaHostRegister(host + 16, 100, 0));
  SHOW(cudaHostRegister(host + 100, 100, 0));
  SHOW(cudaHostRegister(host + 1000, 100, 0));
  SHOW(cudaHostUnregister(host + 20));
  SHOW(cudaHostGetFlags(&flags, host + 16)); VALUE(flags);
  SHOW(cudaFreeHost(host + 16));
  SHOW(cudaMemcpy(device, host + 16, 200, HtoD));
  SHOW(cudaMemcpy(device, host, 64, HtoD));
  SHOW(cudaHostGetDevicePointer(&p, host + 20, 0)); VALUE(p == host + 20);
  SHOW(cudaHostGetDevicePointer(&p, pinned, 1));
  SHOW(cudaHostGetDevicePointer(&p, other, 0));
  SHOW(cudaHostGetDevicePointer(&p, device, 0));
  SHOW(cudaHostGetDevicePointer(&p, managed, 0));
  attributes("null", nullptr);
  attributes("host", other);
  attributes("registered", host + 20);
  attributes("device", device + 4);
  attributes("past device", device + 1000);
  attributes("pinned", pinned + 4);
  attributes("managed", managed + 4);
  attributes("freed", freed);
  cudaGetSymbolAddress(&p, table);
  attributes("variable", p);
  SHOW(cudaPointerGetAttributes(nullptr, device));
}

static void copies() {
  allocate();
  SHOW(cudaMemcpy(nullptr, nullptr, 0, HtoD));
  SHOW(cudaMemcpy(nullptr, host, 4, HtoD));
  SHOW(cudaMemcpy(device, nullptr, 4, HtoD));
  SHOW(cudaMemcpy(nullptr, device, 4, DtoH));
  SHOW(cudaMemcpy(host, nullptr, 4, DtoH));
  SHOW(cudaMemcpy(nullptr, host, 4, HtoH));
  SHOW(cudaMemcpy(device, host, 4, cudaMemcpyKind(7)));
  SHOW(cudaMemcpy(device, host, 0, cudaMemcpyKind(7)));
  SHOW(cudaMemcpy(device, host, 1001, HtoD));
  SHOW(cudaMemcpy(host, device + 996, 8, DtoH));
  SHOW(cudaMemcpy(device + 1000, host, 1, HtoD));
  SHOW(cudaMemcpy(device, host, SIZE_MAX, HtoD));
  SHOW(cudaMemcpy(freed, host, 4, HtoD));
  SHOW(cudaMemcpy(host, freed, 4, DtoH));
  SHOW(cudaMemcpy(second, pinned, 1001, HtoD));
  SHOW(cudaMemcpy(second, managed, 1001, Any));
  SHOW(cudaMemcpy(device, device + 4, 100, DtoD));
  char* const places[] = {host, pinned, managed, device};
  const char* const names[] = {"host", "pinned", "managed", "device"};
  for (int to = 0; to < 4; to++)
    for (int from = 0; from < 4; from++) {
      printf("%s from %s, by kind:", names[to], names[from]);
      for (int kind = 0; kind <= 4; kind++) printf(" %d", cudaMemcpy(places[to], places[from] + 8, 4, cudaMemcpyKind(kind)));
      printf("; async:");
      for (int kind = 0; kind <= 4; kind++) printf(" %d", cudaMemcpyAsync(places[to], places[from] + 8, 4, cudaMemcpyKind(kind)));
      printf("; 2-D:");
      for (int kind = 0; kind <= 4; kind++) printf(" %d", cudaMemcpy2D(places[to], 8, places[from] + 64, 8, 4, 2, cudaMemcpyKind(kind)));
      printf("\n");
    }
}

static void pitched() {
  allocate();
  SHOW(cudaMemcpy2D(device, 8, host, 16, 12, 2, HtoD));
  SHOW(cudaMemcpy2D(device, 16, host, 8, 12, 2, HtoD));
  SHOW(cudaMemcpy2D(device, 8, host, 8, 12, 1, HtoD));
  SHOW(cudaMemcpy2D(device, 8, host, 8, 12, 0, HtoD));
  SHOW(cudaMemcpy2D(nullptr, 8, nullptr, 8, 0, 2, HtoD));
  SHOW(cudaMemcpy2D(device, 990, host, 16, 10, 2, HtoD));
  SHOW(cudaMemcpy2D(device, 991, host, 16, 10, 2, HtoD));
  SHOW(cudaMemcpy2D(device, 16, host, 16, 10, 2, cudaMemcpyKind(7)));
  SHOW(cudaMemset(nullptr, 0, 0));
  SHOW(cudaMemset(nullptr, 0, 4));
  SHOW(cudaMemset(host, 0, 4));
  SHOW(cudaMemset(freed, 0, 4));
  SHOW(cudaMemset(device, 0, 1001));
  SHOW(cudaMemset(pinned, 0x1234, 4)); VALUE(pinned[3]);
  SHOW(cudaMemset2D(device, 8, 0, 12, 2));
  SHOW(cudaMemset2D(device, 8, 0, 12, 1));
  SHOW(cudaMemset2D(device, 990, 0, 10, 2));
  SHOW(cudaMemset2D(device, 991, 0, 10, 2));
  SHOW(cudaMemset3D(make_cudaPitchedPtr(device, 16, 16, 4), 0, make_cudaExtent(16, 5, 2)));
  SHOW(cudaMemset3D(make_cudaPitchedPtr(device, 16, 16, 4), 0, make_cudaExtent(17, 4, 2)));
  cudaMemcpy3DParms good = {}, c;
  good.srcPtr = make_cudaPitchedPtr(host, 16, 16, 4), good.dstPtr = make_cudaPitchedPtr(device, 16, 16, 4);
  good.extent = make_cudaExtent(16, 4, 2), good.kind = HtoD;
  SHOW(cudaMemcpy3D(&good));
  SHOW(cudaMemcpy3D(nullptr));
  SHOW((c = good, c.extent.width = 17, cudaMemcpy3D(&c)));
  SHOW((c = good, c.extent.height = 5, cudaMemcpy3D(&c)));
  SHOW((c = good, c.extent.depth = 16, cudaMemcpy3D(&c)));
  SHOW((c = good, c.extent.depth = 0, cudaMemcpy3D(&c)));
  SHOW((c = good, c.dstPos.x = 1, cudaMemcpy3D(&c)));
  SHOW((c = good, c.dstPos.y = 1, cudaMemcpy3D(&c)));
  SHOW((c = good, c.extent.height = 5, c.extent.depth = 1, cudaMemcpy3D(&c)));
  SHOW((c = good, c.dstPos.y = 1, c.extent.depth = 1, cudaMemcpy3D(&c)));
  SHOW((c = good, c.srcPtr.ptr = nullptr, cudaMemcpy3D(&c)));
  SHOW(cudaMemcpyPeer(second, 0, device, 0, 4));
  SHOW(cudaMemcpyPeer(second, 1, device, 0, 4));
}

static void symbols() {
  allocate();
  SHOW(cudaMemcpyToSymbol(table, host, 17));
  SHOW(cudaMemcpyToSymbol(table, host, 8, 12));
  SHOW(cudaMemcpyToSymbol(table, host, 8, SIZE_MAX));
  SHOW(cudaMemcpyToSymbol(table, host, 0, 100));
  SHOW(cudaMemcpyToSymbol(table, nullptr, 4));
  SHOW(cudaMemcpyToSymbol(table, host, 4, 0, DtoH));
  SHOW(cudaMemcpyToSymbol(table, host, 4, 0, HtoH));
  SHOW(cudaMemcpyToSymbol(table, host, 4, 0, DtoD));
  SHOW(cudaMemcpyToSymbol(factors, device, 4, 0, DtoD));
  SHOW(cudaMemcpyToSymbol(factors, device, 4, 0, Any));
  SHOW(cudaMemcpyToSymbol("table", host, 4));
  SHOW(cudaMemcpyToSymbol(other, host, 4));
  SHOW(cudaMemcpyToSymbol(other, host, 0));
  SHOW(cudaMemcpyToSymbol((const void*)device, host, 4));
  SHOW(cudaMemcpyToSymbol((const void*)nullptr, host, 4));
  SHOW(cudaMemcpyFromSymbol(&n, table, 4, 12)); VALUE(n);
  SHOW(cudaMemcpyFromSymbol(host, table, 4, 0, HtoD));
  SHOW(cudaMemcpyFromSymbol(host, table, 20));
  SHOW(cudaGetSymbolSize(&size, factors)); VALUE(size);
  SHOW(cudaGetSymbolSize(&size, other));
  SHOW(cudaGetSymbolAddress(&p, other));
  SHOW(cudaMemcpy(table, host, 4, HtoD));
  SHOW(cudaMemcpyToSymbol(table, host, 16));
  SHOW(cudaDeviceReset());
  SHOW(cudaMemcpyFromSymbol(&n, table, 4, 12)); VALUE(n);
  SHOW(cudaFree(device));
}

static void managed_memory() {
  allocate();
  const cudaMemLocation gpu{cudaMemLocationTypeDevice, 0}, cpu{cudaMemLocationTypeHost, 0};
  const cudaMemLocation absent{cudaMemLocationTypeDevice, 5}, nowhere{cudaMemLocationTypeInvalid, 0};
  SHOW(cudaMemPrefetchAsync(managed, 1000, cpu, 0));
  SHOW(cudaMemPrefetchAsync(managed, 0, gpu, 0));
  SHOW(cudaMemPrefetchAsync(managed, 1 << 24, gpu, 0));
  SHOW(cudaMemPrefetchAsync(managed, 1000, gpu, 1));
  SHOW(cudaMemPrefetchAsync(managed, 1000, absent, 0));
  SHOW(cudaMemPrefetchAsync(managed, 1000, nowhere, 0));
  SHOW(cudaMemPrefetchAsync(device, 1000, gpu, 0));
  SHOW(cudaMemPrefetchAsync(host, 1000, gpu, 0));
  SHOW(cudaMemAdvise(managed, 1000, cudaMemAdviseSetReadMostly, nowhere));
  SHOW(cudaMemAdvise(managed, 1000, cudaMemAdviseSetPreferredLocation, cpu));
  SHOW(cudaMemAdvise(managed, 1000, cudaMemAdviseSetAccessedBy, absent));
  SHOW(cudaMemAdvise(managed, 1000, cudaMemoryAdvise(7), gpu));
  SHOW(cudaMemAdvise(device, 1000, cudaMemAdviseSetReadMostly, gpu));
  cudaStreamCreate(&stream);
  SHOW(cudaStreamAttachMemAsync(stream, managed));
  SHOW(cudaStreamAttachMemAsync(stream, managed, 1000, cudaMemAttachGlobal));
  SHOW(cudaStreamAttachMemAsync(stream, managed, 10, cudaMemAttachGlobal));
  SHOW(cudaStreamAttachMemAsync(stream, managed, 0, 3));
  SHOW(cudaStreamAttachMemAsync(stream, device));
  SHOW(cudaStreamAttachMemAsync(0, managed));
}

static void streams() {
  allocate();
  SHOW(cudaDeviceGetStreamPriorityRange(&n, &m)); VALUE(n); VALUE(m);
  SHOW(cudaDeviceGetStreamPriorityRange(nullptr, nullptr));
  SHOW(cudaStreamCreate(nullptr));
  SHOW(cudaStreamCreateWithFlags(&stream, 2));
  SHOW(cudaStreamCreateWithPriority(&stream, 0, -100)); SHOW(cudaStreamGetPriority(stream, &n)); VALUE(n);
  SHOW(cudaStreamCreateWithPriority(&stream, 0, 100)); SHOW(cudaStreamGetPriority(stream, &n)); VALUE(n);
  SHOW(cudaStreamGetFlags(0, &flags)); VALUE(flags);
  SHOW(cudaStreamGetFlags(cudaStreamPerThread, &flags)); VALUE(flags);
  SHOW(cudaStreamGetFlags(stream, nullptr));
  SHOW(cudaStreamDestroy(0));
  SHOW(cudaStreamDestroy(cudaStreamLegacy));
  SHOW(cudaStreamDestroy(cudaStreamPerThread));
  SHOW(cudaStreamAddCallback(stream, nullptr, nullptr, 0));
  SHOW(cudaStreamAddCallback(stream, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 1));
  SHOW(cudaLaunchHostFunc(stream, nullptr, nullptr));
  SHOW(cudaEventCreate(nullptr));
  SHOW(cudaEventCreateWithFlags(&event, 8));
  SHOW(cudaEventCreateWithFlags(&event, cudaEventInterprocess));
  SHOW(cudaEventCreateWithFlags(&event, cudaEventBlockingSync));
  SHOW(cudaEventCreate(&later));
  SHOW(cudaEventQuery(event));
  SHOW(cudaEventSynchronize(event));
  SHOW(cudaStreamWaitEvent(stream, event));
  SHOW(cudaStreamWaitEvent(stream, event, 2));
  SHOW(cudaStreamWaitEvent(stream, nullptr));
  SHOW(cudaEventElapsedTime(&ms, event, later));
  SHOW(cudaEventRecord(nullptr));
  SHOW(cudaEventQuery(nullptr));
  SHOW(cudaEventSynchronize(nullptr));
  SHOW(cudaEventDestroy(nullptr));
  SHOW(cudaEventRecordWithFlags(event, stream, 2));
  SHOW(cudaEventRecord(event, stream));
  SHOW(cudaLaunchHostFunc(stream, gate, nullptr));
  SHOW(cudaEventRecord(later, stream));
  SHOW(cudaStreamQuery(stream));
  SHOW(cudaStreamQuery(0));
  SHOW(cudaEventQuery(later));
  SHOW(cudaEventElapsedTime(&ms, event, later));
  gate_open = true;
  SHOW(cudaEventSynchronize(later));
  SHOW(cudaEventElapsedTime(nullptr, event, later));
  SHOW(cudaEventElapsedTime(&ms, later, event)); VALUE(ms < 0);
}

static void inside_callback() {
  allocate();
  cudaLaunchHostFunc(0, [](void*) {
    SHOW(cudaGetDevice(&n));
    SHOW(cudaMalloc(&p, 4));
    SHOW(cudaStreamQuery(0));
    SHOW(cudaDeviceSynchronize());
  }, nullptr);
  SHOW(cudaDeviceSynchronize());
}

static void devices() {
  cudaDeviceProp properties;
  SHOW(cudaGetDeviceCount(&n)); VALUE(n);
  SHOW(cudaGetDeviceCount(nullptr));
  SHOW(cudaGetDevice(nullptr));
  SHOW(cudaSetDevice(-1));
  SHOW(cudaGetDeviceProperties(&properties, 1));
  SHOW(cudaGetDeviceProperties(nullptr, 0));
  SHOW(cudaChooseDevice(&n, &properties)); VALUE(n);
  SHOW(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 1));
  SHOW(cudaDeviceGetAttribute(&n, cudaDeviceAttr(0), 0));
  SHOW(cudaDeviceGetAttribute(&n, cudaDeviceAttr(200), 0));
  SHOW(cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0));
  SHOW(cudaRuntimeGetVersion(&n)); VALUE(n);
  SHOW(cudaDriverGetVersion(&n)); VALUE(n);
  SHOW(cudaDriverGetVersion(nullptr));
  SHOW(cudaGetDeviceFlags(&flags)); VALUE(flags);
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleYield)); SHOW(cudaGetDeviceFlags(&flags)); VALUE(flags);
  allocate();
  SHOW(cudaSetDeviceFlags(cudaDeviceMapHost | cudaDeviceScheduleBlockingSync)); SHOW(cudaGetDeviceFlags(&flags)); VALUE(flags);
  SHOW(cudaSetDeviceFlags(3));
  SHOW(cudaSetDeviceFlags(0x100));
  SHOW(cudaDeviceCanAccessPeer(&n, 0, 0)); VALUE(n);
  SHOW(cudaDeviceCanAccessPeer(&n, 0, 1));
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  SHOW(cudaDeviceEnablePeerAccess(1, 0));
  SHOW(cudaDeviceDisablePeerAccess(0));
  SHOW(cudaDeviceDisablePeerAccess(1));
  cudaFuncCache cache;
  SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1)); SHOW(cudaDeviceGetCacheConfig(&cache)); VALUE(cache);
  SHOW(cudaDeviceSetCacheConfig(cudaFuncCache(7)));
  cudaSharedMemConfig banks;
  SHOW(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte)); SHOW(cudaDeviceGetSharedMemConfig(&banks)); VALUE(banks);
  SHOW(cudaDeviceGetLimit(&size, cudaLimitDevRuntimeSyncDepth));
  SHOW(cudaDeviceSetLimit(cudaLimitDevRuntimeSyncDepth, 4));
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 4096)); SHOW(cudaDeviceGetLimit(&size, cudaLimitStackSize)); VALUE(size);
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20));
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20)); SHOW(cudaDeviceGetLimit(&size, cudaLimitMallocHeapSize)); VALUE(size);
  SHOW(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 256));
  SHOW(cudaDeviceSetSharedMemConfig(cudaSharedMemConfig(7)));
  SHOW(cudaProfilerStart());
  SHOW(cudaProfilerStop());
  cudaSetDevice(7);
  SHOW(cudaDeviceReset());
  SHOW(cudaDeviceGetLimit(&size, cudaLimitStackSize)); VALUE(size);
  SHOW(cudaGetDeviceFlags(&flags)); VALUE(flags);
  printf("%s | %s\n", cudaGetErrorName(cudaError_t(11)), cudaGetErrorString(cudaError_t(11)));
}

// Every word after the name and the identifiers, but for those that give the card's place on the bus.
static void properties() {
  cudaDeviceProp d;
  memset(&d, 0x55, sizeof d);
  cudaGetDeviceProperties(&d, 0);
  d.pciBusID = d.pciDeviceID = d.pciDomainID = 0;
  printf("%s", d.name);
  for (size_t at = offsetof(cudaDeviceProp, luid), i = 0; at < offsetof(cudaDeviceProp, reserved); at += 4, i++) {
    memcpy(&n, (char*)&d + at, 4);
    if (i % 8 == 0) printf("\n%zu:", at);
    printf(" %d", n);
  }
  printf("\n");
}

static void functions() {
  allocate();
  cudaFuncAttributes a;
  SHOW(cudaFuncGetAttributes(&a, bounded));
  VALUE(a.sharedSizeBytes); VALUE(a.constSizeBytes); VALUE(a.localSizeBytes); VALUE(a.maxThreadsPerBlock);
  VALUE(a.binaryVersion); VALUE(a.cacheModeCA); VALUE(a.preferredShmemCarveout); VALUE(a.clusterSchedulingPolicyPreference);
  SHOW(cudaFuncGetAttributes(nullptr, bounded));
  SHOW(cudaFuncGetAttributes(&a, (const void*)allocate));
  SHOW(cudaFuncGetAttributes(&a, (const void*)nullptr));
  SHOW(cudaFuncSetAttribute(bounded, cudaFuncAttributeMaxDynamicSharedMemorySize, 232448 - 4095));
  SHOW(cudaFuncSetAttribute(bounded, cudaFuncAttributeMaxDynamicSharedMemorySize, -1));
  SHOW(cudaFuncSetAttribute(bounded, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  SHOW(cudaFuncSetAttribute(bounded, cudaFuncAttribute(3), 1));
  SHOW(cudaFuncSetCacheConfig(store, cudaFuncCachePreferShared));
  SHOW(cudaFuncSetCacheConfig(store, cudaFuncCache(7)));
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, nothing, 0, 0));
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, nothing, 1025, 0)); VALUE(n);
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, nothing, 32, 49153)); VALUE(n);
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, bounded, 256, 0)); VALUE(n);
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&n, nothing, 32, 0, 2));
  SHOW(cudaOccupancyMaxPotentialBlockSize(&m, &n, nothing)); VALUE(m); VALUE(n);
  SHOW(cudaOccupancyMaxPotentialBlockSize(&m, &n, bounded)); VALUE(m); VALUE(n);
  SHOW(cudaOccupancyMaxPotentialBlockSize(&m, &n, nothing, 0, 100)); VALUE(m); VALUE(n);
  SHOW(cudaOccupancyMaxPotentialBlockSize(&m, &n, nothing, 40000, 700)); VALUE(m); VALUE(n);
  SHOW(cudaOccupancyMaxPotentialBlockSizeVariableSMem(&m, &n, nothing, [](int t) { return t * 100; })); VALUE(m); VALUE(n);
  SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&size, nothing, 8, 128)); VALUE(size);
  SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&size, bounded, 1, 128)); VALUE(size);
  SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&size, nothing, 3, 1024));
  LAUNCH(bounded<<<1, 129>>>((int*)device));
  LAUNCH(bounded<<<1, 1, 45057>>>((int*)device));
  LAUNCH(nothing<<<0x80000000u, 1>>>());
  SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 100));
  LAUNCH(nothing<<<1, 1, 101>>>());
  SHOW(cudaLaunchKernel((const void*)allocate, 1, 1, nullptr, 0, 0));
  SHOW(cudaLaunchKernel((const void*)nullptr, 1, 1, nullptr, 0, 0));
  SHOW(cudaLaunchKernel((const void*)nothing, 1, 1, nullptr, 0, 0));
  SHOW(cudaLaunchKernel((const void*)nothing, 1, 1025, nullptr, 0, 0));
  cudaLaunchConfig_t config = {};
  config.gridDim = 1, config.blockDim = 1;
  SHOW(cudaLaunchKernelEx(&config, store, (int*)managed));
  SHOW(cudaDeviceSynchronize()); VALUE(*managed);
}

static void carveout() {
  for (int percent : {0, 3, 10, 25, 50, 100}) {
    cudaFuncSetAttribute(nothing, cudaFuncAttributePreferredSharedMemoryCarveout, percent);
    printf("carveout %d:", percent);
    for (int bytes : {0, 4096, 40000}) cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, nothing, 32, bytes), printf(" %d", n);
    printf("\n");
  }
}

static void cache_config() {
  for (int config = 0; config < 4; config++) {
    cudaFuncSetCacheConfig(nothing, cudaFuncCache(config));
    cudaDeviceSetCacheConfig(cudaFuncCachePreferNone);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, nothing, 32, 4096);
    cudaDeviceSetCacheConfig(cudaFuncCache(config));
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&m, store, 32, 4096);
    printf("cache config %d: %d blocks if the kernel's, %d if the device's\n", config, n, m);
  }
}

static void forked() {
  allocate();
  if (fork() == 0) {
    SHOW(cudaMalloc(&p, 4));
    _exit(0);
  }
  wait(nullptr);
}

static void sticky() {
  allocate();
  cudaFuncAttributes a;
  cudaDeviceProp properties;
  cudaPointerAttributes pointer;
  cudaStreamCreate(&stream), cudaEventCreate(&event), cudaEventRecord(event);
  store<<<1, 1>>>(nullptr);
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaPeekAtLastError());
  SHOW(cudaGetLastError());
  SHOW(cudaGetDeviceCount(&n));
  SHOW(cudaGetDevice(&n));
  SHOW(cudaSetDevice(0));
  SHOW(cudaGetDeviceProperties(&properties, 0));
  SHOW(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 0));
  SHOW(cudaDeviceGetLimit(&size, cudaLimitStackSize));
  SHOW(cudaStreamAddCallback(0, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 0));
  SHOW(cudaGetDeviceFlags(&flags));
  SHOW(cudaMemGetInfo(&size, &total));
  SHOW(cudaPointerGetAttributes(&pointer, device));
  SHOW(cudaFuncGetAttributes(&a, store));
  SHOW(cudaMallocHost(&p, 4));
  SHOW(cudaMemset(device, 0, 4));
  SHOW(cudaMemcpy(host, other, 4, HtoH));
  SHOW(cudaMemcpy(device, host, 0, HtoD));
  SHOW(cudaGetSymbolAddress(&p, table));
  SHOW(cudaFree(nullptr));
  SHOW(cudaFreeHost(pinned));
  SHOW(cudaStreamQuery(stream));
  SHOW(cudaStreamDestroy(stream));
  SHOW(cudaStreamCreate(&stream));
  SHOW(cudaEventQuery(event));
  SHOW(cudaEventElapsedTime(&ms, event, event));
  SHOW(cudaEventDestroy(event));
  SHOW(cudaDeviceReset());
}

static void misaligned() { allocate(); store<<<1, 1>>>((int*)(device + 1)); SHOW(cudaDeviceSynchronize()); }
static void trapped() { trap<<<1, 1>>>(); SHOW(cudaDeviceSynchronize()); }

static void output() {
  allocate();
  cudaEventCreate(&event), cudaStreamCreate(&stream);
  greet<<<1, 1>>>(); cudaStreamSynchronize(0); puts("after cudaStreamSynchronize"); cudaDeviceSynchronize();
  greet<<<1, 1>>>(); cudaEventRecord(event); cudaEventSynchronize(event); puts("after cudaEventSynchronize"); cudaDeviceSynchronize();
  greet<<<1, 1>>>(); cudaMemcpy(host, device, 4, DtoH); puts("after a copy to the host"); cudaDeviceSynchronize();
  greet<<<1, 1>>>(); cudaMemcpy(device, host, 4, HtoD); puts("after a copy to the device"); cudaDeviceSynchronize();
  greet<<<1, 1>>>(); cudaMemcpy(device, second, 4, DtoD); puts("after a copy within the device"); cudaDeviceSynchronize();
  greet<<<1, 1>>>(); cudaMemcpyAsync(host, device, 4, DtoH); puts("after an async copy to pageable memory"); cudaDeviceSynchronize();
  greet<<<1, 1>>>(); cudaMemset(device, 0, 4); puts("after cudaMemset"); cudaDeviceSynchronize();
  greet<<<1, 1>>>(); cudaFree(second); puts("after cudaFree"); cudaDeviceSynchronize();
  greet<<<1, 1>>>(); while (cudaStreamQuery(0)) {} puts("after cudaStreamQuery"); cudaDeviceSynchronize();
  greet<<<1, 1>>>(); cudaLaunchHostFunc(0, [](void*) { puts("in a host function"); }, nullptr); cudaDeviceSynchronize();
  greet<<<1, 1>>>(); cudaDeviceReset(); puts("after cudaDeviceReset");
}

static void callback_after_fault() {
  store<<<1, 1>>>(nullptr);
  cudaStreamAddCallback(0, [](cudaStream_t, cudaError_t status, void*) { m = status; }, nullptr, 0);
  cudaLaunchHostFunc(0, [](void*) { n = 1; }, nullptr);
  cudaDeviceSynchronize(); usleep(300000); VALUE(m); VALUE(n);
}

int main(int argc, char** argv) {
#define GROUP(name) {#name, name}
  const struct { const char* name; void (*run)(); } groups[] = {
      GROUP(allocation), GROUP(pointers), GROUP(copies), GROUP(pitched), GROUP(symbols), GROUP(managed_memory),
      GROUP(streams), GROUP(inside_callback), GROUP(devices), GROUP(properties), GROUP(functions), GROUP(carveout),
      GROUP(cache_config), GROUP(forked), GROUP(sticky), GROUP(misaligned), GROUP(trapped), GROUP(output),
      GROUP(callback_after_fault)};
  setvbuf(stdout, nullptr, _IOLBF, 0);
  for (const auto& group : groups) {
    if (argc > 1 && strcmp(argv[1], group.name) != 0) continue;
    printf("== %s\n", group.name);
    if (fork() == 0) return alarm(120), group.run(), 0;
    int status;
    wait(&status);
    if (WIFSIGNALED(status)) printf("\nended by signal %d\n", WTERMSIG(status));
  }
}
