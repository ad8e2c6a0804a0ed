// Starting the driver, devices, contexts, and their meeting with the runtime API.
// flags: -lcuda
#include "driver_probe.h"

__global__ void twice(unsigned* p) { *p *= 2; }
int active() { unsigned flags; int is_active = -1; cuDevicePrimaryCtxGetState(0, &flags, &is_active); return is_active; }
unsigned primary_flags() { unsigned flags = 99; int is_active; cuDevicePrimaryCtxGetState(0, &flags, &is_active); return flags; }
CUcontext a, b, c; CUdeviceptr p, q; CUstream s; CUevent e; CUdevice d; int n; unsigned u; size_t z; void* f; char text[64];
void look_up(const char* name, int version, int flags = 0) {
    CUdriverProcAddressQueryResult status = (CUdriverProcAddressQueryResult)9; f = &f;
    CUresult result = cuGetProcAddress(name, &f, version, flags, &status);
    printf("%s at %d, flags %d: %s, status %d, %s\n", name, version, flags, name_of(result), status, f == &f ? "untouched" : f ? "found" : "null");
}
void* address(const char* name, int version, int flags = 0) { cuGetProcAddress(name, &f, version, flags, nullptr); return f; }

int main() {
    section("errors", [] {
        for (int code = 0; code < 1000; ++code) {
            const char *name, *string;
            if (cuGetErrorName((CUresult)code, &name) == 0 && cuGetErrorString((CUresult)code, &string) == 0) printf("%d %s: %s\n", code, name, string);
        }
        const char* name = ""; T(cuGetErrorName((CUresult)12, &name)); V(name == nullptr);
    });
    section("before cuInit", [] {
        T(cuDriverGetVersion(&n)); T(cuDriverGetVersion(nullptr)); T(cuCtxGetCurrent(&a)); T(cuDeviceGet(&d, 0)); T(cuMemAlloc(&p, 4));
        T(cuCtxSynchronize()); T(cuStreamQuery(0)); T(cuInit(1)); look_up("cuInit", 12000); T(cuInit(0)); T(cuInit(0));
    });
    section("entry points", [] {
        look_up("cuMemAlloc", 13000); look_up("cuMemAlloc", 2000); look_up("cuMemAlloc", 1000); look_up("cuMemAlloc", 99000); look_up("cuMemAlloc_v2", 13000);
        look_up("cuAbsent", 13000); look_up("cuLaunchKernelEx", 11000); look_up("cuMemAlloc", 13000, 2); look_up("cuMemAlloc", 13000, 3); look_up("cuMemAlloc", 13000, 4);
        look_up("cuMemcpyHtoD", 3020, 2); look_up("cuMemcpyHtoD", 7000, 2); look_up("cuGLInit", 13000); look_up("", 13000);
        V(address("cuMemAlloc", 3020) == address("cuMemAlloc", 13000)); V(address("cuMemAlloc", 3010) == address("cuMemAlloc", 3020));
        V(address("cuMemcpy", 13000, 1) == address("cuMemcpy", 13000, 0)); V(address("cuMemcpy", 13000, 2) == address("cuMemcpy", 13000, 1));
        T(((CUresult(*)(unsigned))address("cuInit", 2000))(0));
        T(((CUresult(*)(CUcontext*, unsigned, CUdevice))address("cuCtxCreate", 11000))(&a, 0, 0)); V(current() == a);
        T(((CUresult(*)(CUcontext*, void*, int, unsigned, CUdevice))address("cuCtxCreate", 12000))(&b, nullptr, 0, 0, 0)); V(current() == b);
        T(((CUresult(*)(const char*, void**, int, cuuint64_t))address("cuGetProcAddress", 11030))("cuAbsent", &f, 12000, 0));
        cudaDriverEntryPointQueryResult status;
        T(cudaGetDriverEntryPointByVersion("cuMemAlloc", &f, 12000, cudaEnableDefault, &status)); V(status); void* found = f; V(found == address("cuMemAlloc", 12000));
        T(cudaGetDriverEntryPointByVersion("cuAbsent", &f, 12000, cudaEnableDefault, &status)); V(status); V(f == nullptr);
        T(cudaGetDriverEntryPointByVersion("cuLaunchKernelEx", &f, 11000, cudaEnableDefault, &status)); V(status);
        T(cudaGetDriverEntryPointByVersion("cuMemAlloc", &f, 99000, cudaEnableDefault, &status));
        const void* table; CUuuid id = {}; T(cuGetExportTable(&table, &id));
    });
    section("devices", [] {
        cuInit(0); T(cuDeviceGet(&d, -1)); T(cuDeviceGet(nullptr, 0)); T(cuDeviceGetCount(nullptr)); T(cuDeviceGetName(text, 7, 0)); text[7] = 0; S(text);
        T(cuDeviceGetName(text, 64, 99)); T(cuDeviceTotalMem(&z, 99));
        T(cuDeviceGetAttribute(&n, (CUdevice_attribute)0, 0)); T(cuDeviceGetAttribute(&n, (CUdevice_attribute)999, 0)); T(cuDeviceGetAttribute(&n, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 99));
        for (int i = 1; i < CU_DEVICE_ATTRIBUTE_MAX; ++i) if (cuDeviceGetAttribute(&n, (CUdevice_attribute)i, 0)) printf("no attribute %d\n", i); else if (i > 87 && i < 134) printf("attribute %d = %d\n", i, n);
        T(cuDeviceGetPCIBusId(text, 64, 0)); T(cuDeviceGetByPCIBusId(&d, text)); V(d); T(cuDeviceGetByPCIBusId(&d, "ffff:ff:1f.0")); T(cuDeviceGetByPCIBusId(&d, "bus"));
        T(cuDeviceCanAccessPeer(&n, 0, 0)); V(n); T(cuDeviceGetLuid(text, &u, 0)); T(cuDeviceGetExecAffinitySupport(&n, CU_EXEC_AFFINITY_TYPE_SM_COUNT, 0)); V(n);
        CUdevprop properties; T(cuDeviceGetProperties(&properties, 0)); V(properties.maxGridSize[1]); V(properties.sharedMemPerBlock); V(properties.textureAlign);
    });
    section("no context", [] {
        cuInit(0); V(current()); T(cuCtxGetDevice(&d)); T(cuCtxPopCurrent(&a)); T(cuCtxSetCurrent(nullptr)); T(cuCtxPushCurrent(nullptr)); T(cuCtxDestroy(nullptr)); T(cuCtxSynchronize());
        T(cuCtxGetFlags(&u)); T(cuCtxGetApiVersion(nullptr, &u)); T(cuMemGetInfo(&z, &z)); T(cuMemAllocHost(&f, 4)); T(cuStreamCreate(&s, 0)); T(cuEventCreate(&e, 0));
        T(cuStreamSynchronize(0)); T(cuModuleLoadData(&module, PTX)); T(cuMemFree(0)); T(cuDevicePrimaryCtxRelease(0)); T(cuDevicePrimaryCtxReset(0)); V(active());
    });
    section("objects from a thread with no context", [] {
        start(); p = zeroed(256); q = zeroed(256); cuStreamCreate(&s, 0); cuEventCreate(&e, 0); CUfunction kernel = function("add"); cuMemAllocHost(&f, 4);
        in_thread([&] {
            V(current()); T(cuEventRecord(e, s)); T(cuEventRecord(e, 0)); T(cuEventSynchronize(e)); T(cuStreamSynchronize(s)); T(cuStreamGetCtx(s, &a)); V(a == primary); T(cuStreamGetCtx(0, &a));
            T(cuMemsetD8Async(p, 0, 4, s)); T(cuMemcpyDtoDAsync(p, q, 4, s)); T(cuMemcpyDtoH(&u, p, 4)); T(add(kernel, p, 1, s)); T(add(kernel, p, 1));
            T(cuPointerGetAttribute(&u, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, p)); CUdeviceptr base; T(cuMemGetAddressRange(&base, &z, p));
            T(cuFuncGetAttribute(&n, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel)); T(cuModuleGetFunction(&kernel, module, "copy")); T(cuModuleGetGlobal(&base, &z, module, "counter"));
            T(cuOccupancyMaxActiveBlocksPerMultiprocessor(&n, kernel, 32, 0)); T(cuMemAllocAsync(&base, 4, s)); T(cuMemFreeAsync(base, s)); T(cuCtxSynchronize_v2(primary));
            T(cuMemFree(q)); T(cuMemFreeHost(f)); T(cuEventDestroy(e)); T(cuStreamDestroy(s)); T(cuModuleUnload(module)); V(current());
        });
    });
    section("the primary context", [] {
        cuInit(0); V(primary_flags()); T(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_BLOCKING_SYNC)); T(cuDevicePrimaryCtxSetFlags(0, 3)); T(cuDevicePrimaryCtxSetFlags(0, 256)); T(cuDevicePrimaryCtxSetFlags(0, CU_CTX_MAP_HOST | 4));
        T(cuDevicePrimaryCtxRetain(&a, 0)); T(cuDevicePrimaryCtxRetain(&b, 0)); V(a == b); V(current()); V(active()); V(primary_flags()); T(cuCtxPushCurrent(a)); T(cuCtxGetFlags(&u)); V(u);
        T(cuCtxGetApiVersion(a, &u)); V(u); T(cuCtxDestroy(a)); p = zeroed(4); T(cuDevicePrimaryCtxRelease(0)); V(active()); V(word(p));
        T(cuDevicePrimaryCtxRelease(0)); V(active()); V(primary_flags()); V(current() == a); T(cuMemAlloc(&q, 4)); T(cuCtxGetDevice(&d)); T(cuDevicePrimaryCtxRelease(0));
        T(cuDevicePrimaryCtxRetain(&b, 0)); V(a == b); T(cuMemcpyDtoH(&u, p, 4)); T(cuMemAlloc(&q, 4));
        T(cuDevicePrimaryCtxReset(0)); V(active()); V(current() == a); T(cuMemAlloc(&q, 4)); T(cuCtxSetCurrent(a)); T(cuMemAlloc(&q, 4)); T(cuDevicePrimaryCtxRelease(0)); T(cuDevicePrimaryCtxRelease(0));
    });
    section("created contexts", [] {
        cuInit(0); T(cuCtxCreate(&a, nullptr, 3, 0)); T(cuCtxCreate(&a, nullptr, 0, 99)); T(cuCtxCreate(nullptr, nullptr, 0, 0));
        CUexecAffinityParam affinity = {CU_EXEC_AFFINITY_TYPE_SM_COUNT, {{8}}}; CUctxCreateParams parameters = {&affinity, 1, nullptr}; T(cuCtxCreate(&a, &parameters, 0, 0));
        T(cuCtxCreate(&a, nullptr, CU_CTX_SCHED_YIELD, 0)); T(cuCtxGetFlags(&u)); V(u); V(active()); p = zeroed(4);
        T(cuCtxCreate(&b, nullptr, 0, 0)); q = zeroed(4); cuStreamCreate(&s, 0); T(cuStreamGetCtx(s, &c)); V(c == b); T(cuStreamGetCtx(0, &c)); V(c == b);
        unsigned long long first, second; cuCtxGetId(a, &first); cuCtxGetId(nullptr, &second); V(first != second);
        cuPointerGetAttribute(&c, CU_POINTER_ATTRIBUTE_CONTEXT, p); V(c == a); T(cuMemsetD32(q, 7, 1)); cuCtxSynchronize(); T(cuMemcpyPeer(p, a, q, b, 4));
        T(cuCtxPushCurrent(a)); T(cuCtxPushCurrent(a)); T(cuCtxPopCurrent(&c)); V(c == a); T(cuCtxSetCurrent(nullptr)); V(current() == b);
        T(cuCtxDestroy(b)); V(current() == a); V(word(p)); T(cuMemcpyDtoH(&u, q, 4));
        in_thread([] { T(cuCtxDestroy(a)); }); V(current() == a); T(cuMemAlloc(&q, 4)); T(cuCtxPopCurrent(nullptr)); V(current());
    });
    section("limits", [] {
        start();
        for (int i = 0; i < 7; ++i) { z = 0; CUresult r = cuCtxGetLimit(&z, (CUlimit)i); printf("limit %d: %s %zu\n", i, name_of(r), z); }
        T(cuCtxGetLimit(&z, (CUlimit)99)); T(cuCtxSetLimit((CUlimit)99, 1)); T(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 2048)); cudaDeviceGetLimit(&z, cudaLimitStackSize); V(z);
        CUfunc_cache cache; T(cuCtxSetCacheConfig(CU_FUNC_CACHE_PREFER_L1)); cuCtxGetCacheConfig(&cache); V(cache); int greatest; T(cuCtxGetStreamPriorityRange(&n, &greatest)); V(greatest);
        T(cuCtxSetFlags(CU_CTX_SYNC_MEMOPS)); cuCtxGetFlags(&u); V(u); T(cuCtxResetPersistingL2Cache()); T(cuCtxEnablePeerAccess(primary, 0)); T(cuCtxDisablePeerAccess(primary));
    });
    section("the runtime starts the driver", [] {
        cudaGetDeviceCount(&n); T(cuCtxGetCurrent(&a)); V(a); cudaDeviceProp properties; cudaGetDeviceProperties(&properties, 0); cudaGetDevice(&n); V(active());
        T(cudaInitDevice(0, 0, 0)); V(active()); V(current());
        cudaFree(0); cuDevicePrimaryCtxRetain(&primary, 0); V(current() == primary); in_thread([] { V(current()); cudaMalloc(&f, 4); V(current() == primary); });
        T(cuDevicePrimaryCtxRelease(0)); V(active()); T(cuMemFree((CUdeviceptr)f)); T(cuMemFree((CUdeviceptr)f)); T(cudaGetLastError());
        T(cudaDeviceReset()); V(active()); V(current() == primary); T(cuMemAlloc(&p, 4)); T(cudaMalloc(&f, 4)); V(active()); T(cuMemAlloc(&p, 4));
    });
    section("the runtime in a created context", [] {
        cuInit(0); cuCtxCreate(&a, nullptr, 0, 0); T(cudaMalloc(&f, 4)); V(active()); p = (CUdeviceptr)f; cuPointerGetAttribute(&c, CU_POINTER_ATTRIBUTE_CONTEXT, p); V(c == a);
        cudaFunction_t kernel; T(cudaGetFuncBySymbol(&kernel, (void*)twice)); cuMemsetD32(p, 21, 1); void* arguments[] = {&p};
        T(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, arguments, nullptr)); V(word(p)); const char* name = ""; T(cuFuncGetName(&name, kernel)); S(name);
        cudaKernel_t handle; T(cudaGetKernel(&handle, (void*)twice)); T(cuLaunchKernel((CUfunction)handle, 1, 1, 1, 1, 1, 1, 0, 0, arguments, nullptr)); V(word(p));
        T(cudaGetFuncBySymbol(&kernel, (void*)active)); T(cudaGetKernel(&handle, (void*)active)); cudaGetLastError();
        T(cudaSetDevice(0)); V(current() == a); V(active()); T(cuCtxPopCurrent(&c)); V(current());
    });
    section("a sticky error", [] {
        cuInit(0); cuCtxCreate(&a, nullptr, 0, 0); T(add(function("add"), 64, 1)); T(cuCtxSynchronize()); T(cuMemAlloc(&p, 4)); T(cuStreamCreate(&s, 0)); T(cuModuleLoadData(&module, PTX));
        T(cuCtxGetCurrent(&b)); T(cuDeviceGetAttribute(&n, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0)); T(cudaDeviceSynchronize()); T(cuCtxDestroy(a));
    });
}
