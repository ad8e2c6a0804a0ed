// Describing devices.
#include "runtime/devices.hpp"

#include "api/driver/forward.hpp"

using namespace simt;
using namespace simt::driver;

SIMT_FORWARD(driver_call, cuDeviceGetCount, cudaGetDeviceCount, 1)
SIMT_FORWARD(driver_call, cuDeviceGetAttribute, cudaDeviceGetAttribute, 3)
SIMT_FORWARD(driver_call, cuDeviceGetPCIBusId, cudaDeviceGetPCIBusId, 3)
SIMT_FORWARD(driver_call, cuDeviceGetByPCIBusId, cudaDeviceGetByPCIBusId, 2)
SIMT_FORWARD(driver_call, cuDeviceCanAccessPeer, cudaDeviceCanAccessPeer, 3)
SIMT_FORWARD(driver_call, cuDeviceGetP2PAttribute, cudaDeviceGetP2PAttribute, 4)

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
    return driver_call([&](Context&) { deref(device) = static_cast<CUdevice>(context_of(ordinal).ordinal()); });
}

CUresult cuDeviceGetName(char* name, int bytes, CUdevice device) {
    return driver_call([&](Context&) {
        const std::string& full = context_of(device).device().name;
        require(name != nullptr && bytes > 0);
        name[full.copy(name, static_cast<std::size_t>(bytes) - 1)] = '\0';
    });
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
    return driver_call([&](Context&) { std::ranges::copy(device_uuid(context_of(device)), deref(uuid).bytes); });
}

// Only Windows has these identifiers.
CUresult cuDeviceGetLuid(char* /*luid*/, unsigned* /*node_mask*/, CUdevice /*device*/) {
    return driver_call([](Context&) { return CUDA_ERROR_NOT_SUPPORTED; });
}

CUresult cuDeviceTotalMem_v2(size_t* bytes, CUdevice device) {
    return driver_call([&](Context&) { deref(bytes) = context_of(device).device().global_memory_bytes; });
}

CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
    return driver_call([&](Context&) {
        const device::Description& description = context_of(device).device();
        deref(major) = static_cast<int>(description.compute_major);
        deref(minor) = static_cast<int>(description.compute_minor);
    });
}

CUresult cuDeviceGetProperties(CUdevprop* properties, CUdevice device) {
    return driver_call([&](Context&) {
        const auto get = [&](const char* name) { return static_cast<int>(device_attribute(context_of(device), name)); };
        deref(properties) = {
            .maxThreadsPerBlock = get("MaxThreadsPerBlock"),
            .maxThreadsDim = {get("MaxBlockDimX"), get("MaxBlockDimY"), get("MaxBlockDimZ")},
            .maxGridSize = {get("MaxGridDimX"), get("MaxGridDimY"), get("MaxGridDimZ")},
            .sharedMemPerBlock = get("MaxSharedMemoryPerBlock"),
            .totalConstantMemory = get("TotalConstantMemory"),
            .SIMDWidth = get("WarpSize"),
            .memPitch = get("MaxPitch"),
            .regsPerBlock = get("MaxRegistersPerBlock"),
            .clockRate = get("ClockRate"),
            .textureAlign = get("TextureAlignment"),
        };
    });
}

// A context can be held to some of the SMs only under NVIDIA's multi-process service.
CUresult cuDeviceGetExecAffinitySupport(int* is_supported, CUexecAffinityType type, CUdevice device) {
    return driver_call([&](Context&) {
        context_of(device);
        require(type == CU_EXEC_AFFINITY_TYPE_SM_COUNT);
        deref(is_supported) = 0;
    });
}
