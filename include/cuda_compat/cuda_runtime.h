// Every .cu file includes this implicitly, as under nvcc. A C or C++ file gets the runtime API and the vector types.
#pragma once

// Sample code looks for this name to learn whether the runtime API is there.
#define __CUDA_RUNTIME_H__

#include "host_defines.h"

#ifdef __CUDACC__
// The release of CUDA whose language these headers follow.
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1

// The device pass inherits these macros from the host. They would make libstdc++ use __float128, which a GPU lacks.
#ifdef __CUDA_ARCH__
#undef __FLOAT128__
#undef __SIZEOF_FLOAT128__
#endif

// These two must come before any header of the standard library; each says why.
#include "simt_compat/c_library.h"
#include "simt_compat/device_math.h"

// Programs that were written for nvcc use these headers without including them.
#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cmath>
#include <cstdlib>
#include <limits>
#include <new>
#include <type_traits>
#include <utility>

#include "simt_compat/atomics.h"
#include "simt_compat/builtin_variables.h"
#include "simt_compat/complex_arithmetic.h"
#include "simt_compat/host_math.h"
#include "simt_compat/int128.h"
#include "simt_compat/integer_intrinsics.h"
#include "simt_compat/memory_intrinsics.h"
#include "simt_compat/packed_intrinsics.h"
#include "simt_compat/synchronization.h"
// This must come after synchronization.h, whose functions it calls.
#include "simt_compat/removed_intrinsics.h"
#endif

#include "builtin_types.h"
#include "cuda_runtime_api.h"
#include "vector_functions.h"

#ifdef __CUDACC__
extern "C" __device__ void cudaGraphSetConditional(cudaGraphConditionalHandle handle, unsigned int value);
#endif

#ifdef __cplusplus
#include "simt_compat/early_registration.h"
#include "simt_compat/graph_templates.h"
#include "simt_compat/runtime_templates.h"
extern "C++" {
#include "simt_compat/textures.h"
}
#endif
