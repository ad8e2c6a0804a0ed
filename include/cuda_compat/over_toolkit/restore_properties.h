// Replaces CUDA 13's cudaDeviceProp with simt's, which keeps the removed fields, unless it is already defined.
#pragma once
#pragma GCC system_header

#if __CUDACC_VER_MAJOR__ >= 13 && !defined(__DRIVER_TYPES_H__)
#define cudaDeviceProp __simt_toolkit_device_properties
#include <driver_types.h>
#undef cudaDeviceProp
#include "../simt_compat/device_properties.h"
typedef char __simt_same_size[sizeof(cudaDeviceProp) == sizeof(struct __simt_toolkit_device_properties) ? 1 : -1];
#endif
