#include "backend/gpu/gpu_memory.hpp"

#include <bit>
#include <cstring>

#include "memory/mapping.hpp"

namespace simt::backend::cuda {
namespace {

void* pointer_at(Address address) { return std::bit_cast<void*>(address); }

Pitched slice_of(Pitched place, u64 slice) { return {place.address + slice * place.slice_pitch, place.row_pitch}; }

}  // namespace

std::optional<Address> GpuMemory::allocate(MemoryKind kind, u64 size, const void* stored_at, HostLine made_at) {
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
        // Larger managed memory has fresh pages of its own, which writing would commit.
        gpu_.check(gpu_->cuMemsetD8Async(address, 0, size, gpu_.own_stream()), "clear memory");
        gpu_.check(gpu_->cuStreamSynchronize(gpu_.own_stream()), "clear memory");
    }
    const memory::Kind own = kind == MemoryKind::Pinned    ? memory::Kind::Pinned
                             : kind == MemoryKind::Managed ? memory::Kind::Managed
                                                           : memory::Kind::Device;
    table_.track(
        {.address = address, .size = size, .kind = own, .stored_at = stored_at, .made_at = std::move(made_at)});
    return address;
}

bool GpuMemory::register_host(void* memory, u64 size) {
    const CUresult result = gpu_->cuMemHostRegister(memory, size, CU_MEMHOSTREGISTER_DEVICEMAP);
    return result != CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED && gpu_.check(result, "register host memory") &&
           table_.adopt(memory, size);
}

bool GpuMemory::release(Address address, HostLine freed_at) {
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

void GpuMemory::declare_elements(Address address, ElementType type) {
    const std::scoped_lock lock(types_mutex_);
    types_[address] = type;
}

void GpuMemory::add_variable(const std::string& name, const MemoryRange& range) {
    const memory::Kind kind = range.host_visible ? memory::Kind::ManagedVariable : memory::Kind::Variable;
    if (range.size > 0) table_.track({.address = range.address, .size = range.size, .kind = kind, .name = name});
}

void GpuMemory::forget_all() {
    table_.release_all();
    const std::scoped_lock lock(types_mutex_);
    types_.clear();
}

void GpuMemory::copy(CUstream stream, Pitched to, Pitched from, Extent extent) {
    for (u64 slice = 0; slice < extent.slices; ++slice)
        copy_rows(stream, slice_of(to, slice), slice_of(from, slice), extent);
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

void GpuMemory::fill(CUstream stream, Pitched to, u8 value, Extent extent) {
    for (u64 slice = 0; slice < extent.slices; ++slice) {
        const Address address = slice_of(to, slice).address;
        gpu_.check(extent.rows == 1
                       ? gpu_->cuMemsetD8Async(address, value, extent.width, stream)
                       : gpu_->cuMemsetD2D8Async(address, to.row_pitch, value, extent.width, extent.rows, stream),
                   "set memory");
    }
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
