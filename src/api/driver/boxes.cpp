#include "api/driver/boxes.hpp"

#include <fmt/core.h>

#include "runtime/arrays.hpp"

namespace simt::driver {
namespace {

u64 texel_bytes(Context& context, cudaArray_const_t array) {
    return find_array(context, id_of(array)).texels.texel_bytes();
}

u64 in_units(u64 bytes, u64 unit) {
    if (bytes % unit != 0) throw MemoryMisuse(fmt::format("{} bytes are not whole texels of {} bytes", bytes, unit));
    return bytes / unit;
}

void translate(Context& context, const Side& side, const Extent& extent, cudaArray_t& array, cudaPos& corner,
               cudaPitchedPtr& memory) {
    if (side.type < CU_MEMORYTYPE_HOST || side.type > CU_MEMORYTYPE_UNIFIED)
        throw MemoryMisuse(fmt::format("{} is not a CUmemorytype", static_cast<int>(side.type)));
    corner = side.corner;
    if (side.type == CU_MEMORYTYPE_ARRAY) {
        array = std::bit_cast<cudaArray_t>(side.array);
        corner.x = in_units(corner.x, texel_bytes(context, array));
        return;
    }
    // A pitch or a height of 0 means that nothing follows the box in its rows or slices.
    memory = {side.type == CU_MEMORYTYPE_HOST ? const_cast<void*>(side.host) : pointer_at(side.device),
              side.pitch != 0 ? side.pitch : corner.x + extent.width, extent.width,
              side.slice_rows != 0 ? side.slice_rows : corner.y + extent.rows};
}

cudaMemcpyKind kind_of(CUmemorytype to, CUmemorytype from) {
    if (to == CU_MEMORYTYPE_UNIFIED || from == CU_MEMORYTYPE_UNIFIED) return cudaMemcpyDefault;
    if (from == CU_MEMORYTYPE_HOST) return to == CU_MEMORYTYPE_HOST ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice;
    return to == CU_MEMORYTYPE_HOST ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice;
}

/// What the widths of a copy count.
u64 unit_of(Context& context, const cudaMemcpy3DParms& box) {
    cudaArray_t any = box.srcArray != nullptr ? box.srcArray : box.dstArray;
    return any != nullptr ? texel_bytes(context, any) : 1;
}

template <class Box>
cudaMemcpy3DParms copy_3d(Context& context, const Box& p) {
    return runtime_copy(
        context,
        {p.dstMemoryType, p.dstHost, p.dstDevice, p.dstArray, {p.dstXInBytes, p.dstY, p.dstZ}, p.dstPitch, p.dstHeight},
        {p.srcMemoryType, p.srcHost, p.srcDevice, p.srcArray, {p.srcXInBytes, p.srcY, p.srcZ}, p.srcPitch, p.srcHeight},
        {p.WidthInBytes, p.Height, p.Depth});
}

Side side_of(Context& context, cudaArray_t array, cudaPos corner, const cudaPitchedPtr& memory, CUmemorytype type) {
    if (array == nullptr)
        return {type, memory.ptr, address_of(memory.ptr), nullptr, corner, memory.pitch, memory.ysize};
    corner.x *= texel_bytes(context, array);
    return {.type = CU_MEMORYTYPE_ARRAY, .array = std::bit_cast<CUarray>(array), .corner = corner};
}

}  // namespace

cudaMemcpy3DParms runtime_copy(Context& context, const Side& to, const Side& from, const Extent& extent) {
    cudaMemcpy3DParms box{.kind = kind_of(to.type, from.type)};
    if (extent.empty()) return box;
    translate(context, to, extent, box.dstArray, box.dstPos, box.dstPtr);
    translate(context, from, extent, box.srcArray, box.srcPos, box.srcPtr);
    box.extent = {in_units(extent.width, unit_of(context, box)), extent.rows, extent.slices};
    return box;
}

cudaMemcpy3DParms runtime_copy(Context& context, const CUDA_MEMCPY2D& p) {
    return runtime_copy(context,
                        {p.dstMemoryType, p.dstHost, p.dstDevice, p.dstArray, {p.dstXInBytes, p.dstY}, p.dstPitch},
                        {p.srcMemoryType, p.srcHost, p.srcDevice, p.srcArray, {p.srcXInBytes, p.srcY}, p.srcPitch},
                        {p.WidthInBytes, p.Height});
}

cudaMemcpy3DParms runtime_copy(Context& context, const CUDA_MEMCPY3D& box) { return copy_3d(context, box); }

cudaMemcpy3DParms runtime_copy(Context& context, const CUDA_MEMCPY3D_PEER& box) { return copy_3d(context, box); }

CUDA_MEMCPY3D driver_copy(Context& context, const cudaMemcpy3DParms& box) {
    const auto type = [&](cudaMemcpyKind with_this_side_on_host) {
        if (box.kind == cudaMemcpyDefault) return CU_MEMORYTYPE_UNIFIED;
        return box.kind == cudaMemcpyHostToHost || box.kind == with_this_side_on_host ? CU_MEMORYTYPE_HOST
                                                                                      : CU_MEMORYTYPE_DEVICE;
    };
    const Side from = side_of(context, box.srcArray, box.srcPos, box.srcPtr, type(cudaMemcpyHostToDevice));
    const Side to = side_of(context, box.dstArray, box.dstPos, box.dstPtr, type(cudaMemcpyDeviceToHost));
    return {.srcXInBytes = from.corner.x,
            .srcY = from.corner.y,
            .srcZ = from.corner.z,
            .srcMemoryType = from.type,
            .srcHost = from.host,
            .srcDevice = from.device,
            .srcArray = from.array,
            .srcPitch = from.pitch,
            .srcHeight = from.slice_rows,
            .dstXInBytes = to.corner.x,
            .dstY = to.corner.y,
            .dstZ = to.corner.z,
            .dstMemoryType = to.type,
            .dstHost = const_cast<void*>(to.host),
            .dstDevice = to.device,
            .dstArray = to.array,
            .dstPitch = to.pitch,
            .dstHeight = to.slice_rows,
            .WidthInBytes = box.extent.width * unit_of(context, box),
            .Height = box.extent.height,
            .Depth = box.extent.depth};
}

}  // namespace simt::driver
