// Virtual memory management.
#include <span>

#include "api/driver/entry.hpp"
#include "runtime/objects.hpp"

using namespace simt;
using namespace simt::driver;

namespace {

VirtualMemoryTable& table(Context& context) { return context.objects().virtual_memory; }

Context& device_at(const CUmemLocation& location) {
    if (location.type > CU_MEM_LOCATION_TYPE_DEVICE && location.type <= CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT)
        throw Failure(Failure::Kind::Unsupported,
                      "simt has virtual memory management for devices, and not for the host");
    require(location.type == CU_MEM_LOCATION_TYPE_DEVICE);
    return context_of(location.id);
}

Context& owner_in(const CUmemAllocationProp* properties) {
    require(deref(properties).type == CU_MEM_ALLOCATION_TYPE_PINNED);
    return device_at(properties->location);
}

}  // namespace

CUresult cuMemGetAllocationGranularity(size_t* bytes, const CUmemAllocationProp* properties,
                                       CUmemAllocationGranularity_flags which) {
    return driver_call([&](Context&) {
        require(properties != nullptr);
        require_one_of(which, {CU_MEM_ALLOC_GRANULARITY_MINIMUM, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED});
        deref(bytes) = VirtualMemoryTable::granularity();
    });
}

CUresult cuMemAddressReserve(CUdeviceptr* pointer, size_t bytes, size_t alignment, CUdeviceptr hint,
                             unsigned long long flags) {
    return driver_call([&](Context& context) {
        require(pointer != nullptr && flags == 0);
        *pointer = table(context).reserve(context, bytes, alignment, hint);
    });
}

CUresult cuMemAddressFree(CUdeviceptr pointer, size_t bytes) {
    return driver_call([&](Context& context) { table(context).free_reservation(pointer, bytes); });
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t bytes, const CUmemAllocationProp* properties,
                     unsigned long long flags) {
    return driver_call([&](Context& context) {
        require(handle != nullptr && flags == 0);
        Context& owner = owner_in(properties);
        *handle = static_cast<u64>(table(context).create(owner, bytes, properties->requestedHandleTypes));
    });
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* properties, CUmemGenericAllocationHandle handle) {
    return driver_call([&](Context& context) {
        const VirtualMemoryTable::Physical physical = table(context).find(PhysicalId{handle});
        deref(properties) = {CU_MEM_ALLOCATION_TYPE_PINNED,
                             static_cast<CUmemAllocationHandleType>(physical.handle_types),
                             {CU_MEM_LOCATION_TYPE_DEVICE, static_cast<int>(physical.device)}};
    });
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* handle, void* pointer) {
    return driver_call([&](Context& context) {
        require(handle != nullptr);
        *handle = static_cast<u64>(table(context).retain(address_of(pointer)));
    });
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
    return driver_call([&](Context& context) { table(context).release(PhysicalId{handle}); });
}

CUresult cuMemMap(CUdeviceptr pointer, size_t bytes, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
    return driver_call([&](Context& context) {
        require(flags == 0);
        table(context).map(pointer, bytes, PhysicalId{handle}, offset);
    });
}

CUresult cuMemUnmap(CUdeviceptr pointer, size_t bytes) {
    return driver_call([&](Context& context) { table(context).unmap(context, pointer, bytes); });
}

CUresult cuMemSetAccess(CUdeviceptr pointer, size_t bytes, const CUmemAccessDesc* grants, size_t count) {
    return driver_call([&](Context& context) {
        require(grants != nullptr && count > 0);
        u32 devices = 0;
        DeviceAccess access;
        for (const auto& [location, flags] : std::span(grants, count)) {
            require_one_of(flags, {CU_MEM_ACCESS_FLAGS_PROT_NONE, CU_MEM_ACCESS_FLAGS_PROT_READ,
                                   CU_MEM_ACCESS_FLAGS_PROT_READWRITE});
            const u32 bit = u32{1} << device_at(location).ordinal();
            devices |= bit;
            if (flags != CU_MEM_ACCESS_FLAGS_PROT_NONE) access.readers |= bit;
            if (flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE) access.writers |= bit;
        }
        table(context).set_access(context, pointer, bytes, devices, access);
    });
}

CUresult cuMemGetAccess(unsigned long long* flags, const CUmemLocation* location, CUdeviceptr pointer) {
    return driver_call([&](Context& context) {
        const u32 bit = u32{1} << device_at(deref(location)).ordinal();
        const auto mapping = table(context).mapping_at(pointer);
        require(mapping.has_value());
        deref(flags) = (mapping->access.writers & bit) != 0   ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE
                       : (mapping->access.readers & bit) != 0 ? CU_MEM_ACCESS_FLAGS_PROT_READ
                                                              : CU_MEM_ACCESS_FLAGS_PROT_NONE;
    });
}
