// To follow the toolkit's cuda_runtime_api.h.
#pragma once
#pragma GCC system_header

#if CUDART_VERSION >= 13000
#include "../simt_compat/removed_functions.h"
#elif !defined(__CUDA_ARCH__)
// libsimt.so has both releases' forms of these functions, and CUDA 13's is the default.
__asm__(
    ".symver cudaMemAdvise, cudaMemAdvise@libcudart.so.12\n"
    ".symver cudaMemPrefetchAsync, cudaMemPrefetchAsync@libcudart.so.12\n"
    ".symver cudaMemPrefetchAsync_ptsz, cudaMemPrefetchAsync_ptsz@libcudart.so.12\n");
#endif
