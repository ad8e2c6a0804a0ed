// Copies and fills.
#include <fmt/core.h>

#include "api/driver/boxes.hpp"
#include "runtime/boxes.hpp"
#include "runtime/transfer.hpp"

using namespace simt;
using namespace simt::driver;
using enum CopyDirection;

namespace {

/// The stream of a function's Async form, or nothing for its plain form.
using Order = std::optional<CUstream>;
constexpr Order kSync;

/// `make_request` returns a Copy or a Fill.
template <class MakeRequest>
CUresult transfer(Order order, MakeRequest make_request, const char* symbol = __builtin_FUNCTION()) {
    return driver_call(
        [&](Context& current) {
            CUstream stream = order.value_or(nullptr);
            Context& context = device_of(current, stream);
            const auto request = make_request(context);
            const CallForm form = order ? CallForm::Async : CallForm::Sync;
            if constexpr (std::is_same_v<decltype(request), const Copy>) {
                copy(context, request, form, id_of(stream));
            } else {
                fill(context, request, form, id_of(stream));
            }
        },
        symbol);
}

CUresult copy_linear(Order order, Address to, Address from, u64 bytes, CopyDirection direction,
                     const char* symbol = __builtin_FUNCTION()) {
    return transfer(
        order,
        [&](Context&) {
            return Copy{{to}, {from}, {bytes}, direction};
        },
        symbol);
}

Side in_array(CUarray array, u64 offset) { return {.type = CU_MEMORYTYPE_ARRAY, .array = array, .corner = {offset}}; }
Side on_host(const void* pointer) { return {.type = CU_MEMORYTYPE_HOST, .host = pointer}; }
Side on_device(CUdeviceptr pointer) { return {.type = CU_MEMORYTYPE_DEVICE, .device = pointer}; }

CUresult copy_row(Order order, const Side& to, const Side& from, u64 bytes, const char* symbol = __builtin_FUNCTION()) {
    return transfer(
        order,
        [&](Context& context) {
            const cudaMemcpy3DParms box = runtime_copy(context, to, from, {bytes});
            return cudart::copy_3d(context, &box);
        },
        symbol);
}

template <class Box>
CUresult copy_box(Order order, const Box* box, const char* symbol = __builtin_FUNCTION()) {
    return transfer(
        order,
        [&](Context& context) {
            const cudaMemcpy3DParms translated = runtime_copy(context, deref(box));
            return cudart::copy_3d(context, &translated);
        },
        symbol);
}

CUresult copy_peer(Order order, CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context,
                   u64 bytes, const char* symbol = __builtin_FUNCTION()) {
    return transfer(
        order,
        [&](Context& context) {
            for (CUcontext handle : {to_context, from_context}) context_or_current(context, handle);
            return Copy{{to}, {from}, {bytes}, DeviceToDevice};
        },
        symbol);
}

/// Sets `height` rows of `width` elements.
Fill fill_of(CUdeviceptr to, u64 pitch, u32 value, u32 element_bytes, u64 width, u64 height) {
    require(width <= UINT64_MAX / element_bytes);
    const Extent extent{width * element_bytes, height};
    if (extent.empty()) return {.extent = extent};
    if (to % element_bytes != 0 || (height > 1 && pitch % element_bytes != 0))
        throw MemoryMisuse(fmt::format("the address and the pitch must be multiples of {}", element_bytes));
    if (height > 1) require_row_fits(extent.width, pitch, ErrorCode::InvalidValue);
    return {{to, pitch}, extent, value, element_bytes};
}

template <class Element>
CUresult set(Order order, CUdeviceptr to, u64 pitch, Element value, u64 width, u64 height,
             const char* symbol = __builtin_FUNCTION()) {
    return transfer(
        order, [&](Context&) { return fill_of(to, pitch, value, sizeof value, width, height); }, symbol);
}

}  // namespace

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
    return copy_linear(kSync, to, from, bytes, Inferred);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return copy_linear(stream, to, from, bytes, Inferred);
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void* from, size_t bytes) {
    return copy_linear(kSync, to, address_of(from), bytes, HostToDevice);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
    return copy_linear(stream, to, address_of(from), bytes, HostToDevice);
}

CUresult cuMemcpyDtoH_v2(void* to, CUdeviceptr from, size_t bytes) {
    return copy_linear(kSync, address_of(to), from, bytes, DeviceToHost);
}

CUresult cuMemcpyDtoHAsync_v2(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return copy_linear(stream, address_of(to), from, bytes, DeviceToHost);
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
    return copy_linear(kSync, to, from, bytes, DeviceToDevice);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return copy_linear(stream, to, from, bytes, DeviceToDevice);
}

CUresult cuMemcpyHtoA_v2(CUarray to, size_t offset, const void* from, size_t bytes) {
    return copy_row(kSync, in_array(to, offset), on_host(from), bytes);
}

CUresult cuMemcpyHtoAAsync_v2(CUarray to, size_t offset, const void* from, size_t bytes, CUstream stream) {
    return copy_row(stream, in_array(to, offset), on_host(from), bytes);
}

CUresult cuMemcpyAtoH_v2(void* to, CUarray from, size_t offset, size_t bytes) {
    return copy_row(kSync, on_host(to), in_array(from, offset), bytes);
}

CUresult cuMemcpyAtoHAsync_v2(void* to, CUarray from, size_t offset, size_t bytes, CUstream stream) {
    return copy_row(stream, on_host(to), in_array(from, offset), bytes);
}

CUresult cuMemcpyDtoA_v2(CUarray to, size_t offset, CUdeviceptr from, size_t bytes) {
    return copy_row(kSync, in_array(to, offset), on_device(from), bytes);
}

CUresult cuMemcpyAtoD_v2(CUdeviceptr to, CUarray from, size_t offset, size_t bytes) {
    return copy_row(kSync, on_device(to), in_array(from, offset), bytes);
}

CUresult cuMemcpyAtoA_v2(CUarray to, size_t to_offset, CUarray from, size_t from_offset, size_t bytes) {
    return copy_row(kSync, in_array(to, to_offset), in_array(from, from_offset), bytes);
}

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t bytes) {
    return copy_peer(kSync, to, to_context, from, from_context, bytes);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t bytes,
                           CUstream stream) {
    return copy_peer(stream, to, to_context, from, from_context, bytes);
}

CUresult cuMemcpy2D_v2(const CUDA_MEMCPY2D* box) { return copy_box(kSync, box); }
CUresult cuMemcpy2DUnaligned_v2(const CUDA_MEMCPY2D* box) { return copy_box(kSync, box); }
CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D* box, CUstream stream) { return copy_box(stream, box); }
CUresult cuMemcpy3D_v2(const CUDA_MEMCPY3D* box) { return copy_box(kSync, box); }
CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D* box, CUstream stream) { return copy_box(stream, box); }
CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER* box) { return copy_box(kSync, box); }
CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER* box, CUstream stream) { return copy_box(stream, box); }

#define SIMT_MEMSETS(bits)                                                                                      \
    CUresult cuMemsetD##bits##_v2(CUdeviceptr to, u##bits value, size_t count) {                                \
        return set(kSync, to, 0, value, count, 1);                                                              \
    }                                                                                                           \
    CUresult cuMemsetD##bits##Async(CUdeviceptr to, u##bits value, size_t count, CUstream stream) {             \
        return set(stream, to, 0, value, count, 1);                                                             \
    }                                                                                                           \
    CUresult cuMemsetD2D##bits##_v2(CUdeviceptr to, size_t pitch, u##bits value, size_t width, size_t height) { \
        return set(kSync, to, pitch, value, width, height);                                                     \
    }                                                                                                           \
    CUresult cuMemsetD2D##bits##Async(CUdeviceptr to, size_t pitch, u##bits value, size_t width, size_t height, \
                                      CUstream stream) {                                                        \
        return set(stream, to, pitch, value, width, height);                                                    \
    }

SIMT_MEMSETS(8)
SIMT_MEMSETS(16)
SIMT_MEMSETS(32)
