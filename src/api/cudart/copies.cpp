// Copies and fills in one, two and three dimensions, and copies to and from arrays and device variables.
#include <fmt/core.h>

#include "api/cudart/translate.hpp"
#include "runtime/arrays.hpp"
#include "runtime/boxes.hpp"
#include "runtime/program.hpp"
#include "runtime/transfer.hpp"

using namespace simt;
using namespace simt::cudart;

namespace {

/// Whether the caller used the Async form of a function, and with which stream.
struct Order {
    CallForm form = CallForm::Sync;
    cudaStream_t stream = nullptr;
};

constexpr Order kSync;
Order async(cudaStream_t stream) { return {CallForm::Async, stream}; }

template <class MakeCopy>
cudaError_t copy_call(Order order, MakeCopy make_copy, const char* function = __builtin_FUNCTION()) {
    return api_call([&](Context& context) { copy(context, make_copy(context), order.form, id_of(order.stream)); },
                    function);
}

Pitched at(const void* pointer, u64 row_pitch = 0) { return {address_of(pointer), row_pitch}; }

Copy copy_of(Context& context, Pitched to, Pitched from, Extent extent, cudaMemcpyKind kind) {
    switch (kind) {
        case cudaMemcpyHostToHost: return {to, from, extent, CopyDirection::HostToHost};
        case cudaMemcpyHostToDevice: return {to, from, extent, CopyDirection::HostToDevice};
        case cudaMemcpyDeviceToHost: return {to, from, extent, CopyDirection::DeviceToHost};
        case cudaMemcpyDeviceToDevice: return {to, from, extent, CopyDirection::DeviceToDevice};
        case cudaMemcpyDefault: return {to, from, extent, CopyDirection::Inferred};
    }
    // An empty copy succeeds even with a bad direction, and a sticky error takes precedence over one.
    if (extent.empty()) return {};
    context.check();
    throw MemoryMisuse(fmt::format("{} is not a cudaMemcpyKind", kind), ErrorCode::InvalidCopyDirection);
}

Pitched rows_in(Pitched memory, const Extent& extent) {
    return extent.empty() ? memory : box_in({memory.address, memory.row_pitch}, {}, extent);
}

Copy copy_2d(Context& context, Pitched to, Pitched from, Extent extent, cudaMemcpyKind kind) {
    return copy_of(context, rows_in(to, extent), rows_in(from, extent), extent, kind);
}

/// An array or a variable is on the device. `natural` is the direction of a copy between it and the host.
void require_direction(cudaMemcpyKind kind, cudaMemcpyKind natural, std::string_view what) {
    if (kind != natural && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
        throw MemoryMisuse(fmt::format("its direction puts the {} on the host", what), ErrorCode::InvalidCopyDirection);
}

enum class ArrayIs { Destination, Source };

Copy copy_with_array(Context& context, ArrayIs role, Pitched box, Pitched memory, Extent extent, cudaMemcpyKind kind) {
    const bool is_source = role == ArrayIs::Source;
    if (!extent.empty()) require_direction(kind, is_source ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice, "array");
    return copy_of(context, is_source ? memory : box, is_source ? box : memory, extent, kind);
}

/// cudaMemcpyToArray and cudaMemcpyFromArray run on from the end of one row into the next.
cudaError_t array_run_call(Order order, ArrayIs role, cudaArray_const_t array, Corner corner, const void* memory,
                           u64 bytes, cudaMemcpyKind kind, const char* function = __builtin_FUNCTION()) {
    return api_call(
        [&](Context& context) {
            for (const auto& [box, linear, extent] :
                 pieces_of_run(context, id_of(array), corner, address_of(memory), bytes))
                copy(context, copy_with_array(context, role, box, linear, extent, kind), order.form,
                     id_of(order.stream));
        },
        function);
}

Copy copy_array_rows(Context& context, ArrayIs role, cudaArray_const_t array, Corner corner, Pitched memory,
                     Extent extent, cudaMemcpyKind kind) {
    const Pitched box = box_in(context, id_of(array), corner, extent);
    return copy_with_array(context, role, box, rows_in(memory, extent), extent, kind);
}

/// The bytes for which one unit of a 3D copy's width stands: a texel if either side is an array, and otherwise one.
u64 width_unit(Context& context, cudaArray_const_t to, cudaArray_const_t from) {
    const auto texel_bytes = [&](cudaArray_const_t array) {
        return find_array(context, id_of(array)).texels.texel_bytes();
    };
    if (to != nullptr && from != nullptr && texel_bytes(to) != texel_bytes(from))
        throw MemoryMisuse("the two arrays have texels of different sizes");
    return to != nullptr ? texel_bytes(to) : from != nullptr ? texel_bytes(from) : 1;
}

Copy copy_peer(void* to, int to_device, const void* from, int from_device, u64 bytes) {
    for (const int device : {to_device, from_device}) context_of(device);
    return {at(to), at(from), {bytes}, CopyDirection::DeviceToDevice};
}

cudaError_t fill_call(Order order, cudaPitchedPtr to, int value, Extent extent,
                      const char* function = __builtin_FUNCTION()) {
    return api_call(
        [&](Context& context) {
            if (extent.empty()) return;
            if (extent.rows > 1) require_row_fits(extent.width, to.pitch, ErrorCode::InvalidValue);
            if (extent.slices > 1) require_slice_fits(extent.rows, to.ysize, ErrorCode::InvalidValue);
            const Fill request{{address_of(to.ptr), to.pitch, to.pitch * to.ysize}, extent, static_cast<u8>(value)};
            fill(context, request, order.form, id_of(order.stream));
        },
        function);
}

}  // namespace

Copy simt::cudart::copy_1d(Context& context, void* to, const void* from, u64 bytes, cudaMemcpyKind kind) {
    return copy_of(context, at(to), at(from), {bytes}, kind);
}

Copy simt::cudart::to_symbol(Context& context, const void* symbol, const void* from, u64 bytes, u64 offset,
                             cudaMemcpyKind kind) {
    if (bytes == 0) return {};
    const Address to = address_in_variable(context, symbol, offset, bytes);
    require_direction(kind, cudaMemcpyHostToDevice, "variable");
    return copy_of(context, {to}, at(from), {bytes}, kind);
}

Copy simt::cudart::from_symbol(Context& context, void* to, const void* symbol, u64 bytes, u64 offset,
                               cudaMemcpyKind kind) {
    if (bytes == 0) return {};
    const Address from = address_in_variable(context, symbol, offset, bytes);
    require_direction(kind, cudaMemcpyDeviceToHost, "variable");
    return copy_of(context, at(to), {from}, {bytes}, kind);
}

Copy simt::cudart::copy_3d(Context& context, const cudaMemcpy3DParms* parameters) {
    const cudaMemcpy3DParms& p = deref(parameters);
    if ((p.srcArray != nullptr && p.srcPtr.ptr != nullptr) || (p.dstArray != nullptr && p.dstPtr.ptr != nullptr))
        throw MemoryMisuse("one side of the copy has both an array and a pointer");
    const u64 unit = width_unit(context, p.dstArray, p.srcArray);
    require(p.extent.width <= SIZE_MAX / unit);
    const Extent extent{p.extent.width * unit, p.extent.height, p.extent.depth};
    if (extent.empty()) return {};
    const auto side = [&](cudaArray_t array, const cudaPitchedPtr& memory, cudaPos corner) {
        return array == nullptr ? box_in({address_of(memory.ptr), memory.pitch, memory.ysize},
                                         {corner.x, corner.y, corner.z}, extent)
                                : box_in(context, id_of(array), {corner.x * unit, corner.y, corner.z}, extent);
    };
    const Pitched to = side(p.dstArray, p.dstPtr, p.dstPos);
    return copy_of(context, to, side(p.srcArray, p.srcPtr, p.srcPos), extent, p.kind);
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
    return copy_call(kSync, [&](Context& context) { return copy_1d(context, to, from, bytes, kind); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_call(async(stream), [&](Context& context) { return copy_1d(context, to, from, bytes, kind); });
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
    return copy_call(kSync, [&](Context& context) {
        return copy_2d(context, at(to, to_pitch), at(from, from_pitch), {width, height}, kind);
    });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_call(async(stream), [&](Context& context) {
        return copy_2d(context, at(to, to_pitch), at(from, from_pitch), {width, height}, kind);
    });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parameters) {
    return copy_call(kSync, [&](Context& context) { return copy_3d(context, parameters); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parameters, cudaStream_t stream) {
    return copy_call(async(stream), [&](Context& context) { return copy_3d(context, parameters); });
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t bytes) {
    return copy_call(kSync, [&](Context&) { return copy_peer(to, to_device, from, from_device, bytes); });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t bytes,
                                cudaStream_t stream) {
    return copy_call(async(stream), [&](Context&) { return copy_peer(to, to_device, from, from_device, bytes); });
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) { return fill_call(kSync, {to}, value, {bytes}); }

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
    return fill_call(async(stream), {to}, value, {bytes});
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
    return fill_call(kSync, {to, pitch}, value, {width, height});
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
    return fill_call(async(stream), {to, pitch}, value, {width, height});
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
    return fill_call(kSync, to, value, {extent.width, extent.height, extent.depth});
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t stream) {
    return fill_call(async(stream), to, value, {extent.width, extent.height, extent.depth});
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
    return device_call(
        [&](Context& context) { deref(pointer) = pointer_at(program().variable(context.backend(), symbol).address); });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
    return device_call([&](Context& context) { deref(bytes) = program().variable(context.backend(), symbol).size; });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
    return copy_call(kSync, [&](Context& context) { return to_symbol(context, symbol, from, bytes, offset, kind); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_call(async(stream),
                     [&](Context& context) { return to_symbol(context, symbol, from, bytes, offset, kind); });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
    return copy_call(kSync, [&](Context& context) { return from_symbol(context, to, symbol, bytes, offset, kind); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
    return copy_call(async(stream),
                     [&](Context& context) { return from_symbol(context, to, symbol, bytes, offset, kind); });
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes, cudaMemcpyKind kind) {
    return array_run_call(kSync, ArrayIs::Destination, to, {x, y, 0}, from, bytes, kind);
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
    return array_run_call(kSync, ArrayIs::Source, from, {x, y, 0}, to, bytes, kind);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                                   cudaMemcpyKind kind, cudaStream_t stream) {
    return array_run_call(async(stream), ArrayIs::Destination, to, {x, y, 0}, from, bytes, kind);
}

cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                     cudaMemcpyKind kind, cudaStream_t stream) {
    return array_run_call(async(stream), ArrayIs::Source, from, {x, y, 0}, to, bytes, kind);
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                size_t height, cudaMemcpyKind kind) {
    return copy_call(kSync, [&](Context& context) {
        return copy_array_rows(context, ArrayIs::Destination, to, {x, y, 0}, at(from, pitch), {width, height}, kind);
    });
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                     size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_call(async(stream), [&](Context& context) {
        return copy_array_rows(context, ArrayIs::Destination, to, {x, y, 0}, at(from, pitch), {width, height}, kind);
    });
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                  size_t height, cudaMemcpyKind kind) {
    return copy_call(kSync, [&](Context& context) {
        return copy_array_rows(context, ArrayIs::Source, from, {x, y, 0}, at(to, pitch), {width, height}, kind);
    });
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                       size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_call(async(stream), [&](Context& context) {
        return copy_array_rows(context, ArrayIs::Source, from, {x, y, 0}, at(to, pitch), {width, height}, kind);
    });
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from, size_t from_x,
                                     size_t from_y, size_t width, size_t height, cudaMemcpyKind kind) {
    return copy_call(kSync, [&](Context& context) {
        const Extent extent{width, height};
        require_direction(kind, cudaMemcpyDeviceToDevice, "array");
        const Pitched target = box_in(context, id_of(to), {to_x, to_y, 0}, extent);
        return copy_of(context, target, box_in(context, id_of(from), {from_x, from_y, 0}, extent), extent, kind);
    });
}
