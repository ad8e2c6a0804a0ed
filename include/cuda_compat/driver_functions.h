// make_cudaExtent and the other functions that build the arguments of 3-D copies. Valid as C and as C++.
#pragma once

#include "driver_types.h"

static inline cudaPitchedPtr make_cudaPitchedPtr(void* pointer, size_t pitch, size_t width, size_t height) {
    const cudaPitchedPtr result = {pointer, pitch, width, height};
    return result;
}

static inline cudaPos make_cudaPos(size_t x, size_t y, size_t z) {
    const cudaPos result = {x, y, z};
    return result;
}

static inline cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
    const cudaExtent result = {width, height, depth};
    return result;
}
