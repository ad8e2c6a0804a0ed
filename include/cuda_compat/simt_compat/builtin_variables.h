// threadIdx, blockIdx, blockDim, gridDim and warpSize.
#pragma once

#include "../vector_types.h"

namespace simt_compat {

/// An empty object whose x, y and z read a special register. A macro would not do, because host code often
/// declares its own `dim3 blockDim`.
template <class Register>
struct BuiltinVariable : Register {
    __declspec(property(get = read_x)) unsigned x;
    __declspec(property(get = read_y)) unsigned y;
    __declspec(property(get = read_z)) unsigned z;

    __device__ __SIMT_INLINE operator uint3() const { return uint3{x, y, z}; }
};

#define __SIMT_SPECIAL_REGISTER(Name, ptx_name)                                           \
    struct Name {                                                                         \
        __SIMT_DEVICE unsigned read_x() { return __nvvm_read_ptx_sreg_##ptx_name##_x(); } \
        __SIMT_DEVICE unsigned read_y() { return __nvvm_read_ptx_sreg_##ptx_name##_y(); } \
        __SIMT_DEVICE unsigned read_z() { return __nvvm_read_ptx_sreg_##ptx_name##_z(); } \
    };

__SIMT_SPECIAL_REGISTER(ThreadIndex, tid)
__SIMT_SPECIAL_REGISTER(BlockIndex, ctaid)
__SIMT_SPECIAL_REGISTER(BlockSize, ntid)
__SIMT_SPECIAL_REGISTER(GridSize, nctaid)

#undef __SIMT_SPECIAL_REGISTER

}  // namespace simt_compat

constexpr simt_compat::BuiltinVariable<simt_compat::ThreadIndex> threadIdx{};
constexpr simt_compat::BuiltinVariable<simt_compat::BlockIndex> blockIdx{};
constexpr simt_compat::BuiltinVariable<simt_compat::BlockSize> blockDim{};
constexpr simt_compat::BuiltinVariable<simt_compat::GridSize> gridDim{};
constexpr int warpSize = 32;
