// The driver API's modules, libraries, linking, kernels and launches.
// flags: -lcuda
#include "driver_probe.h"

CUmodule m; CUlibrary library; CUkernel k; CUfunction f, g; CUdeviceptr p, q; size_t z, offset; unsigned u; int n, grid; const char* name = ""; char errors[512], info[512];
const char* CALLER = HEADER ".extern .func helper();\n.visible .entry caller() { call.uni helper; ret; }";
const char* CALLEE = HEADER ".visible .func helper() { ret; }";
CUresult link_text(CUlinkState state, const char* text) { return cuLinkAddData(state, CU_JIT_INPUT_PTX, (void*)text, strlen(text) + 1, "text", 0, nullptr, nullptr); }
CUresult with_buffer(CUfunction kernel, size_t bytes) {
    static unsigned long long buffer[1024]; buffer[0] = p; buffer[1] = 1;
    void* extra[] = {CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_BUFFER_POINTER, buffer, CU_LAUNCH_PARAM_END};
    return cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, nullptr, extra);
}
CUresult shaped(CUfunction kernel, unsigned blocks, unsigned threads, unsigned shared = 0) { return cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, shared, 0, nullptr, nullptr); }
void attributes(const char* kernel) {
    printf("%s:", kernel);
    for (int i = 0; i < CU_FUNC_ATTRIBUTE_MAX; ++i) if (i != CU_FUNC_ATTRIBUTE_NUM_REGS) { n = -9; cuFuncGetAttribute(&n, (CUfunction_attribute)i, function(kernel)); printf(" %d", n); }
    printf("\n");
}
size_t per_thread(int threads) { return threads * 100; }

int main() {
    section("modules", [] {
        start(); T(cuModuleLoadData(nullptr, PTX)); T(cuModuleLoadData(&m, nullptr)); T(cuModuleLoadData(&m, "")); T(cuModuleLoadData(&m, "plain words")); T(cuModuleLoad(&m, "/absent/a.ptx")); T(cuModuleLoadData(&m, CALLER));
        T(cuModuleLoadData(&m, ".version 8.8\n.target sm_120\n.address_size 64\n.visible .entry k() { ret; }")); T(cuModuleLoadData(&m, ".version 99.0\n.target sm_90\n.address_size 64\n.visible .entry k() { ret; }"));
        T(cuModuleLoadData(&m, PTX)); T(cuModuleGetFunctionCount(&u, m)); V(u); CUfunction all[8] = {}; T(cuModuleEnumerateFunctions(all, u, m)); V(all[5] != nullptr); T(cuModuleEnumerateFunctions(all, 2, m));
        T(cuModuleGetFunction(&f, m, "add")); cuModuleGetFunction(&g, m, "add"); V(f == g); T(cuModuleGetFunction(&g, m, nullptr)); T(cuModuleGetFunction(&g, m, "")); T(cuModuleGetFunction(&g, nullptr, "add")); T(cuModuleGetFunction(&g, m, "counter"));
        T(cuFuncGetModule(&module, f)); V(module == m); T(cuModuleGetGlobal(&p, &z, m, "table")); V(z); V(word(p + 8)); T(cuModuleGetGlobal(nullptr, &z, m, "counter")); V(z); T(cuModuleGetGlobal(nullptr, nullptr, m, "counter")); T(cuModuleGetGlobal(&p, &z, m, "add"));
        T(cuModuleGetGlobal(&p, nullptr, m, "shared_counter")); V(*(unsigned*)p); cuModuleGetGlobal(&p, nullptr, m, "counter"); T(add(f, p, 2)); V(word(p)); T(cuMemFree(p));
        CUmoduleLoadingMode mode; T(cuModuleGetLoadingMode(&mode)); V(mode); T(cuModuleUnload(nullptr)); T(cuModuleUnload(m));
    });
    section("JIT options", [] {
        start();
        CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, CU_JIT_MAX_REGISTERS, (CUjit_option)99};
        void* values[] = {errors, (void*)sizeof errors, info, (void*)sizeof info, (void*)32, nullptr};
        T(cuModuleLoadDataEx(&m, PTX, 5, options, values)); V(strlen(errors)); values[1] = (void*)16; memset(errors, 'x', 32);
        T(cuModuleLoadDataEx(&m, HEADER ".visible .entry k() { frobnicate; }", 2, options, values)); V(strlen(errors) > 0 && strlen(errors) <= 16); V(errors[16] == 'x');
        T(cuModuleLoadDataEx(&m, PTX, 1, options + 5, values + 5)); T(cuModuleLoadDataEx(&m, PTX, 1, nullptr, nullptr));
    });
    section("libraries", [] {
        cuInit(0); T(cuLibraryLoadData(&library, PTX, nullptr, nullptr, 0, nullptr, nullptr, 0)); T(cuLibraryGetKernel(&k, library, "add")); CUkernel other; T(cuLibraryGetKernel(&other, library, "absent"));
        T(cuLibraryGetKernelCount(&u, library)); V(u); T(cuKernelGetFunction(&f, k)); T(cuLibraryGetModule(&m, library)); T(cuLibraryGetGlobal(&p, &z, library, "counter")); T(cuKernelGetName(&name, k)); S(name);
        T(cuKernelGetAttribute(&n, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, k, 0)); V(n); T(cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 65536, k, 0)); T(cuKernelGetAttribute(&n, CU_FUNC_ATTRIBUTE_NUM_REGS, k, 99));
        T(cuKernelSetCacheConfig(k, CU_FUNC_CACHE_PREFER_SHARED, 0)); T(cuKernelGetParamInfo(k, 1, &offset, &z)); V(offset); V(z); V(current());
        start(); T(cuKernelGetFunction(&f, k)); cuFuncGetAttribute(&n, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, f); V(n);
        T(cuLibraryGetGlobal(&p, &z, library, "counter")); T(add((CUfunction)k, p, 3)); V(word(p)); T(cuLibraryGetManaged(&q, &z, library, "shared_counter")); V(*(unsigned*)q); T(cuLibraryGetManaged(&q, &z, library, "counter"));
        T(cuLibraryGetModule(&m, library)); cuModuleGetFunction(&g, m, "add"); V(f == g); T(cuModuleUnload(m)); CUlibrary owner; T(cuKernelGetLibrary(&owner, k)); V(owner == library);
        cuDevicePrimaryCtxReset(0); start(); T(cuLibraryGetGlobal(&p, &z, library, "counter")); T(add((CUfunction)k, p, 1)); V(word(p)); T(cuLibraryUnload(library)); T(cuLibraryUnload(nullptr));
    });
    section("the runtime's libraries", [] {
        T(cudaLibraryLoadData(&library, PTX, nullptr, nullptr, 0, nullptr, nullptr, 0)); T(cudaLibraryGetKernel(&k, library, "absent")); T(cudaLibraryGetKernel(&k, library, "add"));
        void* counter; T(cudaLibraryGetGlobal(&counter, &z, library, "counter")); u = 4; void* arguments[] = {&counter, &u};
        T(cudaLaunchKernel((void*)k, dim3(2), dim3(3), arguments, 0, 0)); V(word((CUdeviceptr)counter)); T(cudaKernelSetAttributeForDevice(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20, 0));
        T(cudaFuncGetName(&name, (void*)k)); S(name); T(cudaFuncGetParamInfo((void*)k, 1, &offset, &z)); V(offset); T(cudaLibraryUnload(library)); T(cudaLibraryLoadFromFile(&library, "/absent/a.ptx", nullptr, nullptr, 0, nullptr, nullptr, 0));
    });
    section("linking", [] {
        cuInit(0); CUlinkState state; void* image; T(cuLinkCreate(0, nullptr, nullptr, &state)); start();
        CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES}; void* values[] = {errors, (void*)sizeof errors};
        T(cuLinkCreate(2, options, values, &state)); T(link_text(state, CALLER)); T(cuLinkComplete(state, &image, &z)); V(strstr(errors, "helper") != nullptr); T(cuLinkDestroy(state));
        cuLinkCreate(0, nullptr, nullptr, &state); T(link_text(state, HEADER "nonsense")); T(cuLinkAddFile(state, CU_JIT_INPUT_PTX, "/absent/a.ptx", 0, nullptr, nullptr)); T(cuLinkAddData(state, (CUjitInputType)9, errors, 4, "", 0, nullptr, nullptr)); cuLinkDestroy(state);
        cuLinkCreate(0, nullptr, nullptr, &state); link_text(state, CALLEE); link_text(state, CALLER); T(cuLinkComplete(state, &image, nullptr)); V(memcmp(image, "\177ELF", 4)); T(cuModuleLoadData(&m, image)); cuLinkDestroy(state);
        T(cuModuleGetFunction(&f, m, "caller")); T(shaped(f, 1, 1)); T(cuCtxSynchronize()); T(cuLinkDestroy(nullptr));
    });
    section("functions", [] {
        start(); attributes("add"); attributes("bounded"); attributes("paired"); f = function("add");
        T(cuFuncGetAttribute(&n, (CUfunction_attribute)99, f)); T(cuFuncGetAttribute(&n, CU_FUNC_ATTRIBUTE_NUM_REGS, nullptr)); T(cuFuncSetAttribute(f, CU_FUNC_ATTRIBUTE_NUM_REGS, 1));
        T(cuFuncSetAttribute(f, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1 << 20)); T(cuFuncSetAttribute(f, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 100000)); T(cuFuncSetAttribute(f, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 50));
        T(cuFuncSetAttribute(f, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1)); attributes("add"); T(cuFuncSetCacheConfig(f, CU_FUNC_CACHE_PREFER_SHARED));
        T(cuFuncGetParamInfo(f, 0, &offset, &z)); V(z); T(cuFuncGetParamInfo(f, 2, &offset, &z)); T(cuFuncLoad(f)); CUfunctionLoadingState state; T(cuFuncIsLoaded(&state, f)); V(state);
        f = function("nothing"); T(cuOccupancyMaxActiveBlocksPerMultiprocessor(&n, f, 256, 40000)); V(n); T(cuOccupancyMaxActiveBlocksPerMultiprocessor(&n, f, 0, 0)); T(cuOccupancyAvailableDynamicSMemPerBlock(&z, f, 8, 128)); V(z);
        for (int limit : {0, 100, 700, 5000}) { cuOccupancyMaxPotentialBlockSize(&grid, &n, f, nullptr, 0, limit); printf("limit %d: %d x %d\n", limit, grid, n); }
        T(cuOccupancyMaxPotentialBlockSize(&grid, &n, f, per_thread, 0, 0)); V(grid); V(n); T(cuOccupancyMaxPotentialBlockSize(&grid, &n, f, nullptr, 1 << 20, 0)); V(grid); V(n);
        T(cuOccupancyMaxPotentialBlockSize(&grid, &n, function("bounded"), nullptr, 0, 0)); V(grid); V(n); T(cuOccupancyMaxPotentialBlockSize(&grid, &n, f, nullptr, 0, -1));
        CUlaunchConfig config = {16, 1, 1, 1024, 1, 1}; T(cuOccupancyMaxPotentialClusterSize(&n, f, &config)); V(n); T(cuOccupancyMaxActiveClusters(&n, f, &config)); T(cuOccupancyMaxActiveClusters(&n, function("paired"), &config)); V(n);
    });
    section("launches", [] {
        start(); p = zeroed(4); f = function("add"); g = function("nothing");
        T(with_buffer(f, 12)); T(with_buffer(f, 16)); T(with_buffer(f, 13)); T(with_buffer(f, 64)); T(with_buffer(f, 8000)); V(word(p)); T(with_buffer(g, 0)); T(with_buffer(g, 8)); T(with_buffer(f, 0)); T(with_buffer(f, 8));
        void* empty[] = {CU_LAUNCH_PARAM_END}; void* odd[] = {(void*)7, nullptr, CU_LAUNCH_PARAM_END}; u = 1; void* arguments[] = {&p, &u};
        T(cuLaunchKernel(g, 1, 1, 1, 1, 1, 1, 0, 0, nullptr, empty)); T(cuLaunchKernel(g, 1, 1, 1, 1, 1, 1, 0, 0, nullptr, odd)); T(cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, 0, arguments, empty));
        T(shaped(f, 1, 1)); T(shaped(nullptr, 1, 1)); T(shaped(g, 0, 1)); T(shaped(g, 1, 1, 50000)); T(shaped(function("bounded"), 1, 128)); T(shaped(function("paired"), 3, 1)); T(shaped(function("paired"), 4, 1));
        T(cuLaunchCooperativeKernel(g, 100000, 1, 1, 32, 1, 1, 0, 0, nullptr)); T(cuLaunchCooperativeKernel(g, 2, 1, 1, 32, 1, 1, 0, 0, nullptr)); T(cuLaunchKernelEx(nullptr, g, nullptr, nullptr));
        CUlaunchAttribute attribute = {CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION}; attribute.value.clusterDim = {2, 1, 1}; CUlaunchConfig config = {4, 1, 1, 2, 1, 1, 0, 0, &attribute, 1};
        cuMemsetD32(p, 0, 1); T(cuLaunchKernelEx(&config, f, arguments, nullptr)); V(word(p)); config.gridDimX = 5; T(cuLaunchKernelEx(&config, f, arguments, nullptr));
        attribute = {CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN}; T(cuLaunchKernelEx(&config, f, arguments, nullptr)); V(word(p));
    });
}
