// The functions that only compiler-generated code calls. nvcc and clang declare them for themselves.
#pragma once

#include <cuda_runtime_api.h>

#pragma GCC visibility push(default)
extern "C" {

void** __cudaRegisterFatBinary(void* wrapper);
void __cudaRegisterFatBinaryEnd(void** binary);
void __cudaUnregisterFatBinary(void** binary);
void __cudaRegisterFunction(void** binary, const char* host_stub, char*, const char* name, int, uint3*, uint3*, dim3*,
                            dim3*, int*);
void __cudaRegisterVar(void** binary, char* host_shadow, char*, const char* name, int, size_t, int, int);
void __cudaRegisterManagedVar(void** binary, void** host_pointer, char*, const char* name, int, size_t bytes, int, int);
char __cudaInitModule(void** binary);

/// simt's own: programs built with clang give the bounds of the section that holds their `__managed__` variables.
void __cudaSimtRegisterManagedSection(const char* begin, const char* end);

unsigned __cudaPushCallConfiguration_ptsz(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream);
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, void* stream);
cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* host_stub);
cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                               cudaStream_t stream);
}
#pragma GCC visibility pop
