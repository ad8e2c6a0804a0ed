// Arrays, which are plain rows in device memory here, and copies to and from them.
#include <fmt/core.h>

#include "api/cudart/works.hpp"
#include "runtime/addresses.hpp"
#include "runtime/capture.hpp"
#include "runtime/entry.hpp"
#include "support/text.hpp"

using namespace simt;
using namespace simt::runtime;
using backend::Extent;
using backend::Pitched;

namespace {

Copy between(Pitched array, Pitched memory, Extent extent, cudaMemcpyKind kind, bool to_array) {
    if (extent.rows > 1 && extent.width > memory.row_pitch)
        throw Misuse(cudaErrorInvalidPitchValue,
                     fmt::format("rows of {} bytes do not fit a pitch of {}", extent.width, memory.row_pitch));
    return to_array ? Copy{array, memory, extent, kind} : Copy{memory, array, extent, kind};
}

/// The oldest form of copy goes on from the end of one row to the start of the next.
Pitched run_in(const ArrayInfo& array, u64 x, u64 y) { return box_in(array, {x, y, 0}, {0}); }

}  // namespace

ArrayInfo simt::runtime::array_of(Context& context, cudaArray_const_t handle) {
    const std::optional<ArrayInfo> array = context.state().arrays.find(handle);
    if (!array) throw Misuse(cudaErrorInvalidResourceHandle, "the array was never allocated, or has been freed");
    return *array;
}

Pitched simt::runtime::box_in(const ArrayInfo& array, cudaPos corner, const Extent& extent) {
    const device::Texture& texels = array.texels;
    const auto fits = [](u64 first, u64 count, u64 size) { return first <= size && count <= size - first; };
    if (!fits(corner.x, extent.width, texels.row_pitch) || !fits(corner.y, extent.rows, texels.size[1]) ||
        !fits(corner.z, extent.slices, texels.size[2])) {
        throw MemoryMisuse(fmt::format("the copy does not fit an array of {} of {}", counted(texels.size[1], "row"),
                                       counted(texels.row_pitch, "byte")));
    }
    return {texels.address + texels.offset_of(0, static_cast<u32>(corner.y), static_cast<u32>(corner.z)) + corner.x,
            texels.row_pitch, texels.row_pitch * texels.size[1]};
}

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
    return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width, size_t height,
                            unsigned flags) {
    return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                              unsigned flags) {
    return device_call([&](Context& context) {
        result(array) = nullptr;
        if ((flags & ~(cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayTextureGather)) != 0)
            throw Failure(Failure::Kind::Unsupported, "cudaMalloc3DArray: simt has no cubemaps or sparse arrays");
        const bool is_layered = (flags & cudaArrayLayered) != 0;
        require(extent.width > 0 && (is_layered ? extent.depth > 0 : extent.height > 0 || extent.depth == 0));
        constexpr u64 kLongestSide = 1 << 17;
        require(std::max({extent.width, extent.height, extent.depth}) <= kLongestSide);
        ArrayInfo made{texels_of(result(format)), *format, extent, flags};
        const auto side = [](u64 size) { return static_cast<u32>(std::max<u64>(size, 1)); };
        made.texels.size = {side(extent.width), side(extent.height), side(extent.depth)};
        made.texels.dimensions = extent.depth > 0 && !is_layered ? 3 : extent.height > 0 ? 2 : 1;
        made.texels.row_pitch = extent.width * made.texels.texel_bytes();
        void* memory = nullptr;
        require_no_capture(context, false);
        allocate(context, backend::MemoryKind::Device, &memory, made.texels.bytes());
        made.texels.address = address_of(memory);
        context.state().arrays.set(*array = static_cast<cudaArray_t>(context.new_handle()), made);
    });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
    void* memory = nullptr;
    const cudaError_t error = device_call([&](Context& context) {
        if (array != nullptr) memory = pointer_at(array_of(context, array).texels.address);
        context.state().arrays.erase(array);
    });
    return error != cudaSuccess ? error : cudaFree(memory);
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags, cudaArray_t array) {
    return device_call([&](Context& context) {
        const ArrayInfo known = array_of(context, array);
        if (format != nullptr) *format = known.format;
        if (extent != nullptr) *extent = known.extent;
        if (flags != nullptr) *flags = known.flags;
    });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
    return device_call([&](Context& context) { result(format) = array_of(context, array).format; });
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes, cudaMemcpyKind kind) {
    return host_call([&](Context& context) {
        copy(context, {run_in(array_of(context, to), x, y), {address_of(from)}, {bytes}, kind}, Form::Plain);
    });
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
    return host_call([&](Context& context) {
        copy(context, {{address_of(to)}, run_in(array_of(context, from), x, y), {bytes}, kind}, Form::Plain);
    });
}

namespace {

cudaError_t copy_rows(cudaArray_const_t array, cudaPos corner, Pitched memory, Extent extent, cudaMemcpyKind kind,
                      bool to_array, Form form, cudaStream_t stream, const char* function = __builtin_FUNCTION()) {
    return host_call(
        [&](Context& context) {
            copy(context, between(box_in(array_of(context, array), corner, extent), memory, extent, kind, to_array),
                 form, stream);
        },
        function);
}

}  // namespace

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                size_t height, cudaMemcpyKind kind) {
    return copy_rows(to, {x, y, 0}, {address_of(from), pitch}, {width, height}, kind, true, Form::Plain, nullptr);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                     size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_rows(to, {x, y, 0}, {address_of(from), pitch}, {width, height}, kind, true, Form::Async, stream);
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                  size_t height, cudaMemcpyKind kind) {
    return copy_rows(from, {x, y, 0}, {address_of(to), pitch}, {width, height}, kind, false, Form::Plain, nullptr);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                       size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_rows(from, {x, y, 0}, {address_of(to), pitch}, {width, height}, kind, false, Form::Async, stream);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from, size_t from_x,
                                     size_t from_y, size_t width, size_t height, cudaMemcpyKind kind) {
    return host_call([&](Context& context) {
        const Extent extent{width, height};
        copy(context,
             {box_in(array_of(context, to), {to_x, to_y, 0}, extent),
              box_in(array_of(context, from), {from_x, from_y, 0}, extent), extent, kind},
             Form::Plain);
    });
}
