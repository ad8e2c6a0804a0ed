// The driver API's descriptions of 2D and 3D copies, which direct calls and graph nodes both take.
#pragma once

#include "api/driver/entry.hpp"

namespace simt::driver {

/// One side of a copy. `type` says which of `host`, `device` and `array` holds.
struct Side {
    CUmemorytype type;
    const void* host = nullptr;
    CUdeviceptr device = 0;
    CUarray array = nullptr;
    cudaPos corner{};  ///< Its `x` counts bytes.
    u64 pitch = 0;
    u64 slice_rows = 0;
};

// The runtime API's form of a copy, in which widths count texels if either side is an array.
cudaMemcpy3DParms runtime_copy(Context& context, const Side& to, const Side& from, const Extent& extent);
cudaMemcpy3DParms runtime_copy(Context& context, const CUDA_MEMCPY2D& box);
cudaMemcpy3DParms runtime_copy(Context& context, const CUDA_MEMCPY3D& box);
cudaMemcpy3DParms runtime_copy(Context& context, const CUDA_MEMCPY3D_PEER& box);

CUDA_MEMCPY3D driver_copy(Context& context, const cudaMemcpy3DParms& box);

}  // namespace simt::driver
