// What the probes of the driver API share. Each section runs in a process of its own, so that it starts before cuInit
// and a sticky error ends with it.
#pragma once
#include <cuda.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <thread>

inline const char* name_of(CUresult result) { const char* name = "?"; cuGetErrorName(result, &name); return name; }
inline const char* name_of(cudaError_t error) { return cudaGetErrorName(error); }
#define T(...) printf("%s: %s\n", #__VA_ARGS__, name_of(__VA_ARGS__))
#define V(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))
#define S(...) printf("%s = %s\n", #__VA_ARGS__, __VA_ARGS__)

template <class Body> void section(const char* name, Body body) {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    printf("== %s\n", name);
    if (fork() == 0) { body(); exit(0); }
    int status = 0;
    wait(&status);
    printf("== end of %s: %s\n", name, WIFSIGNALED(status) ? "killed" : "exited");
}
template <class Body> void in_thread(Body body) { std::thread(body).join(); }

static CUcontext primary;
inline void start() { cuInit(0); cuDevicePrimaryCtxRetain(&primary, 0); cuCtxSetCurrent(primary); }
inline CUcontext current() { CUcontext context = (CUcontext)1; cuCtxGetCurrent(&context); return context; }
inline unsigned word(CUdeviceptr at) { unsigned value = 0xdead; cuCtxSynchronize(); cuMemcpyDtoH(&value, at, 4); return value; }
inline CUdeviceptr zeroed(size_t bytes) { CUdeviceptr p = 0; cuMemAlloc(&p, bytes); cuMemsetD8(p, 0, bytes); cuCtxSynchronize(); return p; }

#define HEADER ".version 8.0\n.target sm_90\n.address_size 64\n"
static const char* PTX = HEADER R"(
.visible .global .align 4 .u32 counter = 5;
.visible .global .attribute(.managed) .align 4 .u32 shared_counter = 6;
.visible .const .align 4 .u32 table[4] = {1, 2, 3, 4};
.visible .entry add(.param .u64 p, .param .u32 n) {
  .reg .b32 %r<2>; .reg .b64 %rd;
  ld.param.u64 %rd, [p]; ld.param.u32 %r0, [n]; atom.global.add.u32 %r1, [%rd], %r0; ret;
}
.visible .entry copy(.param .u64 to, .param .u64 from) {
  .reg .b32 %r; .reg .b64 %rd<2>;
  ld.param.u64 %rd0, [to]; ld.param.u64 %rd1, [from]; ld.global.u32 %r, [%rd1]; st.global.u32 [%rd0], %r; ret;
}
.visible .entry nothing() { ret; }
.visible .entry bounded() .maxntid 96, 1, 1 { ret; }
.visible .entry paired() .explicitcluster .reqnctapercluster 2, 1, 1 { ret; }
.visible .entry sample(.param .u64 to, .param .u64 texture, .param .f32 x, .param .f32 y) {
  .reg .f32 %f<6>; .reg .b64 %rd<2>;
  ld.param.u64 %rd0, [to]; ld.param.u64 %rd1, [texture]; ld.param.f32 %f4, [x]; ld.param.f32 %f5, [y];
  tex.2d.v4.f32.f32 {%f0, %f1, %f2, %f3}, [%rd1, {%f4, %f5}]; st.global.f32 [%rd0], %f0; ret;
})";
static CUmodule module;
inline CUfunction function(const char* name) {
    if (!module) cuModuleLoadData(&module, PTX);
    CUfunction f = nullptr; cuModuleGetFunction(&f, module, name); return f;
}
inline CUresult add(CUfunction f, CUdeviceptr p, unsigned n, CUstream stream = nullptr) {
    void* arguments[] = {&p, &n};
    return cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr);
}
