// Copies and fills in one, two and three dimensions, and copies to and from device variables.
#include <fmt/core.h>

#include "api/cudart/works.hpp"
#include "runtime/addresses.hpp"
#include "runtime/entry.hpp"
#include "runtime/program.hpp"
#include "runtime/transfer.hpp"
#include "support/text.hpp"

using namespace simt;
using namespace simt::runtime;
using backend::Extent;
using backend::Pitched;

namespace {

Pitched at(const void* pointer, u64 row_pitch = 0) { return {address_of(pointer), row_pitch}; }

void require_row_fits(u64 width, u64 pitch, cudaError_t otherwise) {
    if (width > pitch) throw Misuse(otherwise, fmt::format("rows of {} bytes do not fit a pitch of {}", width, pitch));
}

void require_slice_fits(u64 rows, u64 height, cudaError_t otherwise) {
    if (rows > height) throw Misuse(otherwise, fmt::format("{} rows do not fit slices of {}", rows, height));
}

Copy copy_1d(void* to, const void* from, u64 bytes, cudaMemcpyKind kind) { return {at(to), at(from), {bytes}, kind}; }

Copy copy_2d(Pitched to, Pitched from, Extent extent, cudaMemcpyKind kind) {
    if (!is_empty(extent)) {
        require_row_fits(extent.width, std::min(to.row_pitch, from.row_pitch),
                         extent.rows > 1 ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue);
    }
    return {to, from, extent, kind};
}

Pitched window(const cudaPitchedPtr& box, const cudaPos& corner, const Extent& extent) {
    require_row_fits(extent.width, box.pitch, cudaErrorInvalidPitchValue);
    require_row_fits(corner.x + extent.width, box.pitch, cudaErrorInvalidValue);
    if (extent.slices > 1) require_slice_fits(extent.rows, box.ysize, cudaErrorInvalidPitchValue);
    require_slice_fits(corner.y + extent.rows, box.ysize, cudaErrorInvalidValue);
    const u64 slice_pitch = box.pitch * box.ysize;
    return {address_of(box.ptr) + corner.z * slice_pitch + corner.y * box.pitch + corner.x, box.pitch, slice_pitch};
}

Copy copy_peer(void* to, int to_device, const void* from, int from_device, u64 bytes) {
    for (const int device : {to_device, from_device}) Process::get().context(device);
    return copy_1d(to, from, bytes, cudaMemcpyDeviceToDevice);
}

void* inside_variable(Context& context, const void* symbol, u64 offset, u64 bytes) {
    context.check();
    const backend::MemoryRange variable = program().variable(context.backend(), symbol);
    if (offset > variable.size || bytes > variable.size - offset) {
        throw MemoryMisuse(fmt::format("{} at offset {} do not fit a variable of {}", counted(bytes, "byte"), offset,
                                       counted(variable.size, "byte")));
    }
    return pointer_at(variable.address + offset);
}

void require_direction(cudaMemcpyKind kind, cudaMemcpyKind natural) {
    if (kind != natural && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault) {
        throw MemoryMisuse("its direction puts the variable on the host", cudaErrorInvalidMemcpyDirection);
    }
}

Copy to_symbol(Context& context, const void* symbol, const void* from, u64 bytes, u64 offset, cudaMemcpyKind kind) {
    if (bytes == 0) return {};
    void* to = inside_variable(context, symbol, offset, bytes);
    require_direction(kind, cudaMemcpyHostToDevice);
    return copy_1d(to, from, bytes, kind);
}

Copy from_symbol(Context& context, void* to, const void* symbol, u64 bytes, u64 offset, cudaMemcpyKind kind) {
    if (bytes == 0) return {};
    const void* from = inside_variable(context, symbol, offset, bytes);
    require_direction(kind, cudaMemcpyDeviceToHost);
    return copy_1d(to, from, bytes, kind);
}

void fill_box(Context& context, cudaPitchedPtr to, int value, cudaExtent size, Form form, cudaStream_t stream) {
    const Extent extent{size.width, size.height, size.depth};
    if (is_empty(extent)) return;
    if (extent.rows > 1) require_row_fits(extent.width, to.pitch, cudaErrorInvalidValue);
    if (extent.slices > 1) require_slice_fits(extent.rows, to.ysize, cudaErrorInvalidValue);
    fill(context, {address_of(to.ptr), to.pitch, to.pitch * to.ysize}, value, extent, form, stream);
}

}  // namespace

Copy simt::runtime::copy_3d(Context& context, const cudaMemcpy3DParms* parameters) {
    const cudaMemcpy3DParms& p = result(parameters);
    // An array's sizes count its elements.
    cudaArray_t any = p.srcArray != nullptr ? p.srcArray : p.dstArray;
    const u64 unit = any != nullptr ? array_of(context, any).texels.texel_bytes() : 1;
    require(p.extent.width <= SIZE_MAX / unit);
    const Extent extent{p.extent.width * unit, p.extent.height, p.extent.depth};
    if (is_empty(extent)) return {};
    const auto side = [&](cudaArray_t array, const cudaPitchedPtr& memory, cudaPos corner) {
        return array == nullptr ? window(memory, corner, extent)
                                : box_in(array_of(context, array), {corner.x * unit, corner.y, corner.z}, extent);
    };
    return {side(p.dstArray, p.dstPtr, p.dstPos), side(p.srcArray, p.srcPtr, p.srcPos), extent, p.kind};
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
    return host_call([&](Context& context) { copy(context, copy_1d(to, from, bytes, kind), Form::Plain); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
    return host_call([&](Context& context) { copy(context, copy_1d(to, from, bytes, kind), Form::Async, stream); });
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
    return host_call([&](Context& context) {
        copy(context, copy_2d(at(to, to_pitch), at(from, from_pitch), {width, height}, kind), Form::Plain);
    });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    return host_call([&](Context& context) {
        copy(context, copy_2d(at(to, to_pitch), at(from, from_pitch), {width, height}, kind), Form::Async, stream);
    });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parameters) {
    return host_call([&](Context& context) { copy(context, copy_3d(context, parameters), Form::Plain); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parameters, cudaStream_t stream) {
    return host_call([&](Context& context) { copy(context, copy_3d(context, parameters), Form::Async, stream); });
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t bytes) {
    return host_call(
        [&](Context& context) { copy(context, copy_peer(to, to_device, from, from_device, bytes), Form::Plain); });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t bytes,
                                cudaStream_t stream) {
    return host_call([&](Context& context) {
        copy(context, copy_peer(to, to_device, from, from_device, bytes), Form::Async, stream);
    });
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
    return host_call([&](Context& context) { fill(context, at(to), value, {bytes}, Form::Plain); });
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
    return host_call([&](Context& context) { fill(context, at(to), value, {bytes}, Form::Async, stream); });
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
    return host_call([&](Context& context) {
        fill_box(context, {to, pitch}, value, {width, height, 1}, Form::Plain, nullptr);
    });
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
    return host_call([&](Context& context) {
        fill_box(context, {to, pitch}, value, {width, height, 1}, Form::Async, stream);
    });
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
    return host_call([&](Context& context) { fill_box(context, to, value, extent, Form::Plain, nullptr); });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t stream) {
    return host_call([&](Context& context) { fill_box(context, to, value, extent, Form::Async, stream); });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
    return device_call(
        [&](Context& context) { result(pointer) = pointer_at(program().variable(context.backend(), symbol).address); });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
    return device_call([&](Context& context) { result(bytes) = program().variable(context.backend(), symbol).size; });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
    return host_call(
        [&](Context& context) { copy(context, to_symbol(context, symbol, from, bytes, offset, kind), Form::Plain); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
    return host_call([&](Context& context) {
        copy(context, to_symbol(context, symbol, from, bytes, offset, kind), Form::Async, stream);
    });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
    return host_call(
        [&](Context& context) { copy(context, from_symbol(context, to, symbol, bytes, offset, kind), Form::Plain); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
    return host_call([&](Context& context) {
        copy(context, from_symbol(context, to, symbol, bytes, offset, kind), Form::Async, stream);
    });
}
