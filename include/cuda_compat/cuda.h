// CUDA's driver API, with the values and layouts of CUDA 13. Valid as C and as C++.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION 13000

// Sample code looks for this name before it defines its helpers for the driver API.
#define __cuda_cuda_h__

// These are calling conventions on Windows.
#define CUDAAPI
#define CUDA_CB

// Programs cast any int to the enums, which C++ allows only if the type is fixed.
#ifdef __cplusplus
#define __SIMT_INT : int
#else
#define __SIMT_INT
#endif

// Each part uses those before it.
// clang-format off
#include "simt_compat/driver_api_core.h"
#include "simt_compat/driver_api_arrays.h"
#include "simt_compat/driver_api_memory.h"
#include "simt_compat/driver_api_modules.h"
#include "simt_compat/driver_api_graphs.h"
#include "simt_compat/driver_api_functions.h"
// clang-format on

#undef __SIMT_INT

// The library defines every version of a function, so there the plain name is the first one.
#ifndef SIMT_BUILDING_RUNTIME
#include "simt_compat/driver_api_versions.h"
#endif
