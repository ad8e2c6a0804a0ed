#include "backend/gpu/gpu_memory.hpp"

#include <fmt/core.h>

#include <bit>
#include <cstring>

#include "memory/mapping.hpp"
#include "support/failure.hpp"

namespace simt::backend::cuda {
namespace {

/// The other limits only tune performance or concern dynamic parallelism, so the driver is not told of them.
std::optional<CUlimit> driver_limit(Limit limit) {
    switch (limit) {
        case Limit::StackSize: return CU_LIMIT_STACK_SIZE;
        case Limit::PrintfFifoSize: return CU_LIMIT_PRINTF_FIFO_SIZE;
        case Limit::MallocHeapSize: return CU_LIMIT_MALLOC_HEAP_SIZE;
        default: return std::nullopt;
    }
}

Pitched slice_of(Pitched place, u64 slice) { return {place.address + slice * place.slice_pitch, place.row_pitch}; }

}  // namespace

std::optional<Address> GpuMemory::allocate(MemoryKind kind, u64 size, const void* stored_at, HostLine made_at) {
    const std::shared_lock lock(capture_mutex_);
    CUdeviceptr address = 0;
    void* pinned = nullptr;
    const CUresult result = kind == MemoryKind::Pinned ? gpu_->cuMemHostAlloc(&pinned, size, CU_MEMHOSTALLOC_DEVICEMAP)
                            : kind == MemoryKind::Managed
                                ? gpu_->cuMemAllocManaged(&address, size, CU_MEM_ATTACH_GLOBAL)
                                : gpu_->cuMemAlloc(&address, size);
    if (result == CUDA_ERROR_OUT_OF_MEMORY || result == CUDA_ERROR_INVALID_VALUE ||
        !gpu_.check(result, "allocate memory"))
        return std::nullopt;

    if (kind == MemoryKind::Pinned) {
        address = std::bit_cast<CUdeviceptr>(std::memset(pinned, 0, size));
    } else if (kind == MemoryKind::Device || size <= memory::kPageBytes) {
        // A larger managed allocation gets fresh, zeroed pages, and clearing them would commit them all.
        gpu_.check(gpu_->cuMemsetD8Async(address, 0, size, gpu_.own_stream()), "clear memory");
        gpu_.check(gpu_->cuStreamSynchronize(gpu_.own_stream()), "clear memory");
    }
    table_.track({.address = address,
                  .size = size,
                  .kind = table_kind(kind),
                  .stored_at = stored_at,
                  .made_at = std::move(made_at)});
    return address;
}

bool GpuMemory::register_host(void* memory, u64 size) {
    const CUresult result = gpu_->cuMemHostRegister(memory, size, CU_MEMHOSTREGISTER_DEVICEMAP);
    return result != CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED && gpu_.check(result, "register host memory") &&
           table_.register_host(memory, size);
}

bool GpuMemory::release(Address address, HostLine freed_at) {
    const std::shared_lock capture_lock(capture_mutex_);
    const auto allocation = table_.find(address);
    if (!allocation || !table_.release(address, std::move(freed_at))) return false;
    {
        const std::scoped_lock lock(types_mutex_);
        types_.erase(address);
    }
    gpu_.check(allocation->kind == memory::Kind::Pinned       ? gpu_->cuMemFreeHost(pointer_at(address))
               : allocation->kind == memory::Kind::Registered ? gpu_->cuMemHostUnregister(pointer_at(address))
                                                              : gpu_->cuMemFree(address),
               "free memory");
    return true;
}

u64 GpuMemory::free_bytes() const {
    std::size_t free = 0;
    std::size_t total = 0;
    gpu_.check(gpu_->cuMemGetInfo(&free, &total), "measure free memory");
    return free;
}

u64 GpuMemory::create_texture(const device::Texture& /*texture*/) {
    throw Failure(Failure::Kind::Unsupported,
                  "the cuda backend does not have textures or surfaces; the simulator does");
}

bool GpuMemory::set_limit(Limit limit, u64 value) {
    const std::optional<CUlimit> known = driver_limit(limit);
    const CUresult result = known ? gpu_->cuCtxSetLimit(*known, value) : CUDA_SUCCESS;
    if (result == CUDA_ERROR_INVALID_VALUE) return false;
    gpu_.check(result, fmt::format("set cudaLimit{}", name_of(limit)));
    return true;
}

bool GpuMemory::is_device_address(Address address) const {
    const std::optional<MemoryRange> range = find(address);
    return range && !range->host_visible;
}

void GpuMemory::declare_elements(Address address, ElementType type) {
    const std::scoped_lock lock(types_mutex_);
    types_[address] = type;
}

void GpuMemory::add_variable(const std::string& name, const MemoryRange& range) {
    const memory::Kind kind = range.host_visible ? memory::Kind::ManagedVariable : memory::Kind::Variable;
    if (range.size > 0) table_.track({.address = range.address, .size = range.size, .kind = kind, .name = name});
}

void GpuMemory::forget_variable(Address address) {
    const std::shared_lock capture_lock(capture_mutex_);
    table_.release(address);
}

void GpuMemory::forget_all() {
    table_.release_all();
    const std::scoped_lock lock(types_mutex_);
    types_.clear();
}

void GpuMemory::copy(CUstream stream, const Copy& copy) {
    for (u64 slice = 0; slice < copy.extent.slices; ++slice)
        copy_rows(stream, slice_of(copy.to, slice), slice_of(copy.from, slice), copy.extent);
}

void GpuMemory::copy_rows(CUstream stream, Pitched to, Pitched from, Extent extent) {
    if (extent.rows > 1) {
        const auto type_of = [&](Pitched place) {
            return table_.find(place.address) ? CU_MEMORYTYPE_UNIFIED : CU_MEMORYTYPE_HOST;
        };
        const CUDA_MEMCPY2D request{.srcMemoryType = type_of(from),
                                    .srcHost = pointer_at(from.address),
                                    .srcDevice = from.address,
                                    .srcPitch = from.row_pitch,
                                    .dstMemoryType = type_of(to),
                                    .dstHost = pointer_at(to.address),
                                    .dstDevice = to.address,
                                    .dstPitch = to.row_pitch,
                                    .WidthInBytes = extent.width,
                                    .Height = extent.rows};
        // The driver may refuse a pitch that it did not choose itself.
        if (const CUresult result = gpu_->cuMemcpy2DAsync(&request, stream); result != CUDA_ERROR_INVALID_VALUE) {
            gpu_.check(result, "copy memory");
            return;
        }
    }
    for (u64 row = 0; row < extent.rows; ++row) {
        gpu_.check(gpu_->cuMemcpyAsync(to.address + row * to.row_pitch, from.address + row * from.row_pitch,
                                       extent.width, stream),
                   "copy memory");
    }
}

void GpuMemory::fill(CUstream stream, const Fill& fill) {
    for (u64 slice = 0; slice < fill.extent.slices; ++slice)
        gpu_.check(fill_rows(stream, slice_of(fill.to, slice).address, fill), "set memory");
}

CUresult GpuMemory::fill_rows(CUstream stream, Address address, const Fill& fill) {
    const auto set = [&](auto linear, auto pitched, auto value) {
        const u64 count = fill.extent.width / sizeof value;
        return fill.extent.rows == 1 ? linear(address, value, count, stream)
                                     : pitched(address, fill.to.row_pitch, value, count, fill.extent.rows, stream);
    };
    if (fill.value_bytes == 1 || fill.value == 0)
        return set(gpu_->cuMemsetD8Async, gpu_->cuMemsetD2D8Async, static_cast<u8>(fill.value));
    if (fill.value_bytes == 2)
        return set(gpu_->cuMemsetD16Async, gpu_->cuMemsetD2D16Async, static_cast<u16>(fill.value));
    return set(gpu_->cuMemsetD32Async, gpu_->cuMemsetD2D32Async, fill.value);
}

Bytes GpuMemory::read(Address address, u64 size) {
    Bytes bytes(size);
    gpu_.check(gpu_->cuMemcpyAsync(std::bit_cast<CUdeviceptr>(bytes.data()), address, size, gpu_.own_stream()),
               "read memory");
    gpu_.check(gpu_->cuStreamSynchronize(gpu_.own_stream()), "read memory");
    return bytes;
}

std::vector<CapturedBuffer> GpuMemory::capture() {
    const std::scoped_lock lock(types_mutex_);
    std::vector<CapturedBuffer> buffers;
    for (const auto& allocation : table_.live_allocations()) {
        const auto type = types_.find(allocation->address);
        buffers.push_back({allocation->address, allocation->number, allocation->name,
                           type != types_.end() ? std::optional(type->second) : std::nullopt,
                           read(allocation->address, allocation->size)});
    }
    return buffers;
}

void GpuMemory::capture_results(std::vector<CapturedBuffer>& buffers) {
    for (CapturedBuffer& buffer : buffers) buffer.after = read(buffer.address, buffer.before.size());
}

}  // namespace simt::backend::cuda
