// The driver API's memory, pointer attributes, copies and virtual memory management.
// flags: -lcuda
#include "driver_probe.h"

CUdeviceptr p, q, base; void* host; size_t z, pitch; unsigned u; unsigned words[64]; unsigned long long access_flags;
void attributes(const char* kind, CUdeviceptr first, CUdeviceptr at) {
    for (int i : {1, 2, 3, 4, 6, 8, 9, 11, 12, 13, 16, 17}) {
        unsigned long long one = 0xaaaaaaaaaaaaaaaa, many = one; void* slot = &many; CUpointer_attribute attribute = (CUpointer_attribute)i;
        CUresult first_result = cuPointerGetAttribute(&one, attribute, at), second_result = cuPointerGetAttributes(1, &attribute, &slot, at);
        CUmemoryPool pool; cuDeviceGetDefaultMemPool(&pool, 0);
        const auto show = [&](CUresult result, unsigned long long v) {
            printf(" %d ", result);
            v == at ? printf("same") : v == first ? printf("first") : v == (uintptr_t)primary ? printf("primary") : v == (uintptr_t)pool ? printf("pool") : v >> 40 && v >> 48 == 0 ? printf("other") : printf("%llx", v);
        };
        printf("%s, attribute %d:", kind, i); show(first_result, one); show(second_result, many); printf("\n");
    }
}
void show_words(CUdeviceptr at, int count) { cuMemcpyDtoH(words, at, 4 * count); for (int i = 0; i < count; ++i) printf("%x ", words[i]); printf("\n"); }
constexpr size_t PAGE = 2 << 20;
CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
CUmemGenericAllocationHandle one, two, other;
CUresult allow(CUdeviceptr at, size_t bytes, int flags = 3) { CUmemAccessDesc access = {properties.location, (CUmemAccess_flags)flags}; return cuMemSetAccess(at, bytes, &access, 1); }
void reserve() { start(); cuMemAddressReserve(&p, 8 * PAGE, 0, 0, 0); cuMemCreate(&one, PAGE, &properties, 0); cuMemCreate(&two, 2 * PAGE, &properties, 0); }

int main() {
    section("allocation", [] {
        start(); T(cuMemAlloc(nullptr, 4)); T(cuMemFree(0)); T(cuMemAllocHost(&host, 0)); T(cuMemHostAlloc(&host, 0, 0)); T(cuMemHostAlloc(&host, 4, 64)); T(cuMemFreeHost(nullptr)); T(cuMemFreeHost(words));
        T(cuMemAllocManaged(&p, 0, CU_MEM_ATTACH_GLOBAL)); T(cuMemAllocManaged(&p, 4, 0)); T(cuMemAllocPitch(&p, &pitch, 100, 3, 4)); V(pitch); T(cuMemAllocPitch(&p, &pitch, 100, 3, 2)); T(cuMemAllocPitch(&p, &pitch, 100, 3, 32)); T(cuMemAllocPitch(&p, &pitch, 0, 3, 4));
        T(cuMemHostAlloc(&host, 64, CU_MEMHOSTALLOC_PORTABLE)); T(cuMemHostGetFlags(&u, host)); V(u); T(cuMemHostGetDevicePointer(&p, host, 0)); V(p == (CUdeviceptr)host); T(cuMemHostGetDevicePointer(&p, words, 0));
        T(cuMemGetAddressRange(&base, &z, (CUdeviceptr)host + 4)); V(z); T(cuMemGetAddressRange(&base, &z, (CUdeviceptr)words)); T(cuMemGetAddressRange(&base, &z, 0)); T(cuMemFree((CUdeviceptr)host));
        T(cuMemHostRegister(words, sizeof words, 0)); T(cuMemHostRegister(words, sizeof words, 0)); T(cuMemHostUnregister(words)); T(cuMemHostUnregister(words));
        cuMemAllocManaged(&p, 4096, CU_MEM_ATTACH_GLOBAL); T(cuMemAdvise(p, 4096, CU_MEM_ADVISE_SET_READ_MOSTLY, properties.location)); T(cuMemPrefetchAsync(p, 4096, properties.location, 0, 0));
        T(cuMemAllocAsync(&p, 0, 0)); V(p); T(cuMemFreeAsync(0, 0)); CUmemoryPool pool; CUmemPoolProps pool_properties = {CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, properties.location};
        T(cuMemPoolCreate(&pool, &pool_properties)); T(cuMemAllocFromPoolAsync(&p, 1024, pool, 0)); T(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &z)); V(z); T(cuMemFreeAsync(p, 0)); cuCtxSynchronize(); T(cuMemPoolDestroy(pool));
    });
    section("pointer attributes", [] {
        start(); p = zeroed(1000); attributes("device", p, p + 8); cuMemAllocHost(&host, 1000); attributes("pinned", (CUdeviceptr)host, (CUdeviceptr)host + 8);
        cuMemAllocManaged(&q, 1000, CU_MEM_ATTACH_GLOBAL); attributes("managed", q, q + 8); cuMemAllocAsync(&q, 1000, 0); cuCtxSynchronize(); attributes("pool", q, q + 8); attributes("pageable", (CUdeviceptr)words, (CUdeviceptr)words + 8);
        unsigned long long first, second; cuPointerGetAttribute(&first, CU_POINTER_ATTRIBUTE_BUFFER_ID, p); cuPointerGetAttribute(&second, CU_POINTER_ATTRIBUTE_BUFFER_ID, q); V(first != second);
        for (int i : {10, 14, 15, 21}) { first = ~0ull; CUresult r = cuPointerGetAttribute(&first, (CUpointer_attribute)i, p); printf("attribute %d: %d, %d bytes\n", i, r, first >> 32 != ~0u ? 8 : first >> 8 != ~0ull >> 8 ? 4 : 1); }
        u = 1; T(cuPointerSetAttribute(&u, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, p)); u = 0; cuPointerGetAttribute(&u, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, p); V(u); T(cuPointerSetAttribute(&u, CU_POINTER_ATTRIBUTE_IS_MANAGED, p));
        T(cuPointerGetAttribute(&first, (CUpointer_attribute)99, p)); T(cuPointerGetAttribute(nullptr, CU_POINTER_ATTRIBUTE_CONTEXT, p)); T(cuPointerGetAttribute(&first, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, 0));
    });
    section("copies and fills", [] {
        start(); p = zeroed(256); q = zeroed(256); T(cuMemsetD16(p + 2, 0x1234, 3)); T(cuMemsetD8Async(p + 9, 0xab, 2, 0)); T(cuMemsetD2D32(p + 16, 8, 7, 1, 2)); T(cuMemsetD2D16Async(p + 32, 8, 9, 3, 2, 0)); show_words(p, 12);
        T(cuMemsetD32(p + 2, 0, 1)); T(cuMemsetD16(p + 1, 0, 1)); T(cuMemsetD32(p, 0, 65)); T(cuMemsetD32(0, 0, 0)); T(cuMemsetD2D32(p, 6, 0, 1, 2)); T(cuMemsetD2D8(p, 2, 0, 4, 2)); T(cuMemsetD2D8(q, 0, 0, 4, 1)); T(cuMemsetD8((CUdeviceptr)words, 0, 4));
        T(cuMemcpyHtoD(p, words, 257)); T(cuMemcpyHtoD(0, words, 4)); T(cuMemcpyHtoD(0, nullptr, 0)); T(cuMemcpyDtoH(nullptr, p, 4)); T(cuMemcpyDtoH(words, (CUdeviceptr)(words + 8), 4)); T(cuMemcpyDtoD(q, (CUdeviceptr)words, 4));
        T(cuMemcpy(q, p, 8)); T(cuMemcpy((CUdeviceptr)words, q + 4, 4)); V(words[0]); T(cuMemcpy((CUdeviceptr)(words + 1), (CUdeviceptr)words, 4)); V(words[1]);
        for (int i = 0; i < 64; ++i) words[i] = i;
        CUDA_MEMCPY3D box = {}; box.srcMemoryType = CU_MEMORYTYPE_HOST; box.srcHost = words; box.srcPitch = 16; box.srcHeight = 4; box.srcXInBytes = 4; box.srcY = 1; box.srcZ = 1;
        box.dstMemoryType = CU_MEMORYTYPE_DEVICE; box.dstDevice = q; box.dstPitch = 8; box.dstHeight = 2; box.WidthInBytes = 8; box.Height = 2; box.Depth = 2; T(cuMemcpy3D(&box)); show_words(q, 8);
        CUDA_MEMCPY3D bad = box; bad.dstHeight = 1; T(cuMemcpy3D(&bad)); bad = box; bad.dstHeight = 0; T(cuMemcpy3D(&bad)); bad = box; bad.dstPitch = 0; T(cuMemcpy3D(&bad)); bad = box; bad.Depth = 0; T(cuMemcpy3D(&bad));
        bad = box; bad.srcMemoryType = (CUmemorytype)0; T(cuMemcpy3D(&bad)); bad = box; bad.srcXInBytes = 12; T(cuMemcpy3D(&bad)); bad = box; bad.srcLOD = 1; T(cuMemcpy3D(&bad)); T(cuMemcpy3D(nullptr));
        CUDA_MEMCPY2D rows = {}; rows.srcMemoryType = rows.dstMemoryType = CU_MEMORYTYPE_UNIFIED; rows.srcDevice = (CUdeviceptr)words; rows.dstDevice = q; rows.WidthInBytes = 8; rows.Height = 1; T(cuMemcpy2D(&rows)); show_words(q, 3);
        rows.Height = 2; T(cuMemcpy2D(&rows)); rows.srcPitch = 12; rows.dstPitch = 8; rows.srcY = 2; T(cuMemcpy2DUnaligned(&rows)); show_words(q, 4);
    });
    section("reserving and creating", [] {
        cuInit(0); T(cuMemGetAllocationGranularity(&z, &properties, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED)); V(z); T(cuMemGetAllocationGranularity(&z, &properties, (CUmemAllocationGranularity_flags)5));
        T(cuMemAddressReserve(&p, PAGE, 0, 0, 0)); T(cuMemCreate(&one, PAGE, &properties, 0)); start();
        T(cuMemAddressReserve(&q, 0, 0, 0, 0)); T(cuMemAddressReserve(&q, 4096, 0, 0, 0)); T(cuMemAddressReserve(&q, 1000, 0, 0, 0)); T(cuMemAddressReserve(&q, PAGE, 3, 0, 0)); T(cuMemAddressReserve(&q, PAGE, 0, 0, 1)); T(cuMemAddressReserve(&q, PAGE, 0, 100, 0));
        T(cuMemAddressReserve(&q, 1ull << 60, 0, 0, 0)); T(cuMemAddressReserve(&q, PAGE, 1 << 30, 0, 0)); V(q % (1 << 30)); T(cuMemAddressReserve(&base, PAGE, 0, q, 0)); V(base == q);
        T(cuMemAddressFree(q, 2 * PAGE)); T(cuMemAddressFree(q + 4096, PAGE)); T(cuMemAddressFree(q, PAGE)); T(cuMemAddressFree(q, PAGE)); T(cuMemAddressFree(0, 0));
        T(cuMemCreate(&two, 0, &properties, 0)); T(cuMemCreate(&two, PAGE, &properties, 1)); T(cuMemCreate(&two, PAGE, nullptr, 0)); T(cuMemCreate(&two, 1ull << 40, &properties, 0));
        CUmemAllocationProp bad = properties; bad.location.id = 99; T(cuMemCreate(&two, PAGE, &bad, 0)); bad = properties; bad.type = CU_MEM_ALLOCATION_TYPE_INVALID; T(cuMemCreate(&two, PAGE, &bad, 0)); bad = {};
        T(cuMemGetAllocationPropertiesFromHandle(&bad, one)); V(bad.type); V(bad.location.type); T(cuMemRelease(0)); T(cuMemRelease(one));
    });
    section("mapping", [] {
        reserve(); T(cuMemMap(p + 4096, PAGE, 0, one, 0)); T(cuMemMap(p, PAGE, 0, one, 1)); T(cuMemMap(p, 2 * PAGE, 0, one, 0)); T(cuMemMap(p, PAGE, PAGE, two, 0));
        T(cuMemMap(p + 6 * PAGE, PAGE, 0, two, 0)); T(allow(p, PAGE)); T(cuMemMap(p, PAGE, 0, one, 0)); T(cuMemMap(p, PAGE, 0, one, 0)); T(cuMemMap(p + PAGE, 2 * PAGE, 0, two, 0)); T(cuMemMap(p + 4 * PAGE, PAGE, 0, one, 0));
        T(cuMemGetAccess(&access_flags, &properties.location, p)); V(access_flags); T(cuMemGetAccess(&access_flags, &properties.location, p + 3 * PAGE)); T(cuMemcpyHtoD(p, words, 4));
        T(allow(p, 5 * PAGE)); T(allow(p + PAGE, PAGE)); T(allow(p, PAGE, 2)); T(allow(p, 3 * PAGE)); T(allow(p + 4 * PAGE, PAGE)); cuMemGetAccess(&access_flags, &properties.location, p + 100); V(access_flags);
        T(cuMemsetD32(p + PAGE - 8, 6, 4)); T(add(function("add"), p + 5 * PAGE - 4, 1)); cuCtxSynchronize(); show_words(p + PAGE - 8, 4); attributes("mapped", p, p + PAGE + 8);
        T(cuMemGetAddressRange(&base, &z, p + PAGE + 8)); V((base - p) / PAGE); V(z / PAGE); T(cuMemRetainAllocationHandle(&other, (void*)(p + 2 * PAGE))); V(other == two); T(cuMemRelease(other)); T(cuMemRetainAllocationHandle(&other, (void*)(p + 3 * PAGE)));
        T(cuMemFree(p)); T(cuMemAddressFree(p, 8 * PAGE)); T(cuMemRelease(one)); V(word(p + PAGE - 4)); T(cuMemUnmap(p + PAGE, PAGE)); T(cuMemUnmap(p + 3 * PAGE, PAGE)); T(cuMemUnmap(p, 3 * PAGE)); T(cuMemcpyDtoH(&u, p, 4)); V(word(p + 5 * PAGE - 4));
        T(cuMemMap(p + 6 * PAGE, 2 * PAGE, 0, two, 0)); allow(p + 6 * PAGE, 2 * PAGE); V(word(p + 6 * PAGE)); cuDevicePrimaryCtxReset(0); start(); V(word(p + 6 * PAGE)); T(cuMemUnmap(p, 8 * PAGE)); T(cuMemRelease(two)); T(cuMemAddressFree(p, 8 * PAGE));
    });
    section("read-only memory", [] {
        reserve(); cuMemMap(p, PAGE, 0, one, 0); allow(p, PAGE); cuMemsetD32(p, 3, 1); cuCtxSynchronize(); T(allow(p, PAGE, 1)); q = zeroed(4); void* arguments[] = {&q, &p};
        cuLaunchKernel(function("copy"), 1, 1, 1, 1, 1, 1, 0, 0, arguments, nullptr); V(word(q)); V(word(p)); T(cuMemcpyHtoD(p, words, 4)); T(cuCtxSynchronize());
    });
    section("a store to read-only memory", [] { reserve(); cuMemMap(p, PAGE, 0, one, 0); allow(p, PAGE, 1); add(function("add"), p, 1); T(cuCtxSynchronize()); });
    section("memory with no access", [] { reserve(); cuMemMap(p, PAGE, 0, one, 0); add(function("add"), p, 1); T(cuCtxSynchronize()); });
}
