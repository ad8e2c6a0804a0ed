// What cudaGetDeviceProperties fills in, with the size and layout that it has in CUDA 13. The fields that CUDA 13
// removed are kept at the end of its reserved space. cudaUUID_t must be declared first.
#pragma once

#include <stddef.h>

typedef struct cudaDeviceProp {
#define SIMT_PROPERTY(type, declarator) type declarator;
#define SIMT_REMOVED_PROPERTY(name)
#include "device_properties.def"
    int reserved[48];
#define SIMT_PROPERTY(type, declarator)
#define SIMT_REMOVED_PROPERTY(name) int name;
#include "device_properties.def"
} cudaDeviceProp;
