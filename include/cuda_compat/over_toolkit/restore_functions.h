// Restores the runtime functions that CUDA 13 removed or changed. Include it after the toolkit's cuda_runtime_api.h.
#pragma once
#pragma GCC system_header

#if CUDART_VERSION >= 13000
#include "../simt_compat/removed_functions.h"
#elif !defined(__CUDA_ARCH__)
// These functions have different parameters in CUDA 12 and 13. libsimt.so exports both, with CUDA 13's as the default.
__asm__(
    ".symver cudaMemAdvise, cudaMemAdvise@libcudart.so.12\n"
    ".symver cudaMemPrefetchAsync, cudaMemPrefetchAsync@libcudart.so.12\n"
    ".symver cudaMemPrefetchAsync_ptsz, cudaMemPrefetchAsync_ptsz@libcudart.so.12\n");
#endif
