// Puts our cudaDeviceProp in the place of CUDA 13's, unless another header has brought that in already.
#pragma once
#pragma GCC system_header

#if __CUDACC_VER_MAJOR__ >= 13 && !defined(__DRIVER_TYPES_H__)
#define cudaDeviceProp __simt_toolkit_device_properties
#include <driver_types.h>
#undef cudaDeviceProp
#include "../simt_compat/device_properties.h"
typedef char __simt_same_size[sizeof(cudaDeviceProp) == sizeof(struct __simt_toolkit_device_properties) ? 1 : -1];
#endif
