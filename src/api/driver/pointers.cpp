// What the driver knows about an address.
#include <cstring>

#include "api/driver/entry.hpp"
#include "runtime/allocation.hpp"
#include "runtime/objects.hpp"

using namespace simt;
using namespace simt::driver;

namespace {

/// The allocations for which the program has set CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, which has no other effect here.
SharedMap<Address, bool>& sync_memops() {
    static SharedMap<Address, bool> by_first_address;
    return by_first_address;
}

/// The size of the variable that the program passes for an attribute.
std::size_t bytes_of(CUpointer_attribute attribute) {
    switch (attribute) {
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
        case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
        case CU_POINTER_ATTRIBUTE_MAPPED:
        case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
        case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
        case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE: return sizeof(u32);
        case CU_POINTER_ATTRIBUTE_P2P_TOKENS: throw_error(ErrorCode::InvalidValue);
        default:
            require(attribute > 0 && attribute < CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE);
            return sizeof(u64);
    }
}

/// The allocation that holds an address, or for virtual memory the mapping.
std::optional<MemoryRange> range_at(Context& context, Address address) {
    const auto mapping = context.objects().virtual_memory.mapping_at(address);
    if (!mapping) return context.memory().find(address);
    return MemoryRange{.address = mapping->address,
                       .size = mapping->size(),
                       .device = mapping->physical.device,
                       .is_read_only = mapping->access.writers == 0};
}

u64 value_of(CUpointer_attribute attribute, Address address, const MemoryRange& range) {
    Context& context = context_of(range.device);
    const MemoryType type = memory_type(range);
    const std::optional<MemoryRange> reservation = context.objects().virtual_memory.reservation_at(address);
    const std::optional<PoolId> pool = pool_of(context, range.address);
    switch (attribute) {
        case CU_POINTER_ATTRIBUTE_CONTEXT:
            return reservation || pool ? 0 : static_cast<u64>(owner_of(context, range.address));
        case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: return static_cast<u64>(pool.value_or(PoolId{}));
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
            return type == MemoryType::Pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
        case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: return address;
        case CU_POINTER_ATTRIBUTE_HOST_POINTER: return range.host_visible ? address : 0;
        case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
            return sync_memops().find(range.address).value_or(type == MemoryType::Managed);
        case CU_POINTER_ATTRIBUTE_IS_MANAGED: return type == MemoryType::Managed;
        case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return range.device;
        case CU_POINTER_ATTRIBUTE_MAPPED: return 1;
        case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
            return range.is_read_only ? CU_MEM_ACCESS_FLAGS_PROT_READ : CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
        case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: return reservation.value_or(range).address;
        case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return reservation.value_or(range).size;
        case CU_POINTER_ATTRIBUTE_MAPPING_SIZE: return range.size;
        // Addresses are never reused, so the first one identifies an allocation.
        case CU_POINTER_ATTRIBUTE_BUFFER_ID:
        case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID:
        case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR: return range.address;
        default: return 0;  // No memory here can be shared with another process or with other hardware.
    }
}

/// Nothing if the driver leaves the program's variable as it is.
std::optional<u64> pageable_value_of(CUpointer_attribute attribute, Address address) {
    switch (attribute) {
        case CU_POINTER_ATTRIBUTE_HOST_POINTER: return address;
        case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return CU_DEVICE_INVALID;
        case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return std::nullopt;
        default: return 0;
    }
}

void store(void* destination, CUpointer_attribute attribute, u64 value) {
    require(destination != nullptr);
    std::memcpy(destination, &value, bytes_of(attribute));
}

}  // namespace

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr pointer) {
    return driver_call([&](Context& context) {
        const std::optional<MemoryRange> range = range_at(context, pointer);
        require(range.has_value());
        store(value, attribute, value_of(attribute, pointer, *range));
        require(attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || range->host_visible);
    });
}

// Unlike the single form, this succeeds for any pointer.
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values, CUdeviceptr pointer) {
    return driver_call([&](Context& context) {
        require(count > 0 && attributes != nullptr && values != nullptr);
        const std::optional<MemoryRange> range = range_at(context, pointer);
        for (unsigned i = 0; i < count; ++i) {
            const std::optional<u64> value =
                range ? value_of(attributes[i], pointer, *range) : pageable_value_of(attributes[i], pointer);
            if (value) store(values[i], attributes[i], *value);
        }
    });
}

CUresult cuPointerSetAttribute(const void* value, CUpointer_attribute attribute, CUdeviceptr pointer) {
    return driver_call([&](Context& context) {
        const std::optional<MemoryRange> range = range_at(context, pointer);
        require(range && attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS);
        sync_memops().set(range->address, deref(static_cast<const u8*>(value)) != 0);
    });
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr* base, size_t* bytes, CUdeviceptr pointer) {
    return context_call([&](Context& context) {
        const std::optional<MemoryRange> range = range_at(context, pointer);
        require(range.has_value(), ErrorCode::NotFound);
        if (base != nullptr) *base = range->address;
        if (bytes != nullptr) *bytes = range->size;
    });
}
