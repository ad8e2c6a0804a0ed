// The device's description, as CUDA's attributes and properties.
#include <cstdio>
#include <type_traits>

#include "api/cudart/cuda12.hpp"
#include "api/cudart/translate.hpp"
#include "runtime/devices.hpp"

using namespace simt;
using namespace simt::cudart;

namespace {

std::string attribute_name(cudaDeviceAttr attribute) {
    switch (attribute) {
#define SIMT_DEVICE_ATTRIBUTE(name, value) \
    case value:                            \
        return #name;
#include "simt_compat/device_attributes.def"
#undef SIMT_DEVICE_ATTRIBUTE
        default: return "Reserved" + std::to_string(attribute);  // The driver also answers for some unnamed numbers.
    }
}

s64 attribute_value(const Context& context, cudaDeviceAttr attribute) {
    return device_attribute(context, attribute_name(attribute));
}

std::array<unsigned, 3> pci_address(const Context& context) {
    const auto part = [&](cudaDeviceAttr id) { return static_cast<unsigned>(attribute_value(context, id)); };
    return {part(cudaDevAttrPciDomainId), part(cudaDevAttrPciBusId), part(cudaDevAttrPciDeviceId)};
}

template <class Properties>
void fill_properties(const Context& context, Properties& p) {
    const device::Description& device = context.device();
    // A scalar field takes one attribute, and an array takes one for each element.
    const auto set = [&]<class Field>(Field& field, auto... attributes) {
        using Number = std::remove_extent_t<Field>;
        static_assert(sizeof(Field) == sizeof...(attributes) * sizeof(Number));
        auto* next = reinterpret_cast<Number*>(&field);
        ((*next++ = static_cast<Number>(attribute_value(context, attributes))), ...);
    };
    p = {};
    device.name.copy(p.name, sizeof p.name - 1);
    std::ranges::copy(device_uuid(context), p.uuid.bytes);
    p.totalGlobalMem = device.global_memory_bytes;
    set(p.sharedMemPerBlock, cudaDevAttrMaxSharedMemoryPerBlock);
    set(p.regsPerBlock, cudaDevAttrMaxRegistersPerBlock);
    set(p.warpSize, cudaDevAttrWarpSize);
    set(p.memPitch, cudaDevAttrMaxPitch);
    set(p.maxThreadsPerBlock, cudaDevAttrMaxThreadsPerBlock);
    set(p.maxThreadsDim, cudaDevAttrMaxBlockDimX, cudaDevAttrMaxBlockDimY, cudaDevAttrMaxBlockDimZ);
    set(p.maxGridSize, cudaDevAttrMaxGridDimX, cudaDevAttrMaxGridDimY, cudaDevAttrMaxGridDimZ);
    set(p.totalConstMem, cudaDevAttrTotalConstantMemory);
    set(p.major, cudaDevAttrComputeCapabilityMajor);
    set(p.minor, cudaDevAttrComputeCapabilityMinor);
    set(p.textureAlignment, cudaDevAttrTextureAlignment);
    set(p.texturePitchAlignment, cudaDevAttrTexturePitchAlignment);
    set(p.multiProcessorCount, cudaDevAttrMultiProcessorCount);
    set(p.integrated, cudaDevAttrIntegrated);
    set(p.canMapHostMemory, cudaDevAttrCanMapHostMemory);
    set(p.maxTexture1D, cudaDevAttrMaxTexture1DWidth);
    set(p.maxTexture1DMipmap, cudaDevAttrMaxTexture1DMipmappedWidth);
    set(p.maxTexture2D, cudaDevAttrMaxTexture2DWidth, cudaDevAttrMaxTexture2DHeight);
    set(p.maxTexture2DMipmap, cudaDevAttrMaxTexture2DMipmappedWidth, cudaDevAttrMaxTexture2DMipmappedHeight);
    set(p.maxTexture2DLinear, cudaDevAttrMaxTexture2DLinearWidth, cudaDevAttrMaxTexture2DLinearHeight,
        cudaDevAttrMaxTexture2DLinearPitch);
    set(p.maxTexture2DGather, cudaDevAttrMaxTexture2DGatherWidth, cudaDevAttrMaxTexture2DGatherHeight);
    set(p.maxTexture3D, cudaDevAttrMaxTexture3DWidth, cudaDevAttrMaxTexture3DHeight, cudaDevAttrMaxTexture3DDepth);
    set(p.maxTexture3DAlt, cudaDevAttrMaxTexture3DWidthAlt, cudaDevAttrMaxTexture3DHeightAlt,
        cudaDevAttrMaxTexture3DDepthAlt);
    set(p.maxTextureCubemap, cudaDevAttrMaxTextureCubemapWidth);
    set(p.maxTexture1DLayered, cudaDevAttrMaxTexture1DLayeredWidth, cudaDevAttrMaxTexture1DLayeredLayers);
    set(p.maxTexture2DLayered, cudaDevAttrMaxTexture2DLayeredWidth, cudaDevAttrMaxTexture2DLayeredHeight,
        cudaDevAttrMaxTexture2DLayeredLayers);
    set(p.maxTextureCubemapLayered, cudaDevAttrMaxTextureCubemapLayeredWidth,
        cudaDevAttrMaxTextureCubemapLayeredLayers);
    set(p.maxSurface1D, cudaDevAttrMaxSurface1DWidth);
    set(p.maxSurface2D, cudaDevAttrMaxSurface2DWidth, cudaDevAttrMaxSurface2DHeight);
    set(p.maxSurface3D, cudaDevAttrMaxSurface3DWidth, cudaDevAttrMaxSurface3DHeight, cudaDevAttrMaxSurface3DDepth);
    set(p.maxSurface1DLayered, cudaDevAttrMaxSurface1DLayeredWidth, cudaDevAttrMaxSurface1DLayeredLayers);
    set(p.maxSurface2DLayered, cudaDevAttrMaxSurface2DLayeredWidth, cudaDevAttrMaxSurface2DLayeredHeight,
        cudaDevAttrMaxSurface2DLayeredLayers);
    set(p.maxSurfaceCubemap, cudaDevAttrMaxSurfaceCubemapWidth);
    set(p.maxSurfaceCubemapLayered, cudaDevAttrMaxSurfaceCubemapLayeredWidth,
        cudaDevAttrMaxSurfaceCubemapLayeredLayers);
    set(p.surfaceAlignment, cudaDevAttrSurfaceAlignment);
    set(p.concurrentKernels, cudaDevAttrConcurrentKernels);
    set(p.ECCEnabled, cudaDevAttrEccEnabled);
    set(p.pciBusID, cudaDevAttrPciBusId);
    set(p.pciDeviceID, cudaDevAttrPciDeviceId);
    set(p.pciDomainID, cudaDevAttrPciDomainId);
    set(p.tccDriver, cudaDevAttrTccDriver);
    set(p.asyncEngineCount, cudaDevAttrAsyncEngineCount);
    set(p.unifiedAddressing, cudaDevAttrUnifiedAddressing);
    set(p.memoryBusWidth, cudaDevAttrGlobalMemoryBusWidth);
    set(p.l2CacheSize, cudaDevAttrL2CacheSize);
    set(p.persistingL2CacheMaxSize, cudaDevAttrMaxPersistingL2CacheSize);
    set(p.maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor);
    set(p.streamPrioritiesSupported, cudaDevAttrStreamPrioritiesSupported);
    set(p.globalL1CacheSupported, cudaDevAttrGlobalL1CacheSupported);
    set(p.localL1CacheSupported, cudaDevAttrLocalL1CacheSupported);
    set(p.sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor);
    set(p.regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor);
    set(p.managedMemory, cudaDevAttrManagedMemory);
    set(p.isMultiGpuBoard, cudaDevAttrIsMultiGpuBoard);
    set(p.multiGpuBoardGroupID, cudaDevAttrMultiGpuBoardGroupID);
    set(p.hostNativeAtomicSupported, cudaDevAttrHostNativeAtomicSupported);
    set(p.pageableMemoryAccess, cudaDevAttrPageableMemoryAccess);
    set(p.concurrentManagedAccess, cudaDevAttrConcurrentManagedAccess);
    set(p.computePreemptionSupported, cudaDevAttrComputePreemptionSupported);
    set(p.canUseHostPointerForRegisteredMem, cudaDevAttrCanUseHostPointerForRegisteredMem);
    set(p.cooperativeLaunch, cudaDevAttrCooperativeLaunch);
    set(p.sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin);
    set(p.pageableMemoryAccessUsesHostPageTables, cudaDevAttrPageableMemoryAccessUsesHostPageTables);
    set(p.directManagedMemAccessFromHost, cudaDevAttrDirectManagedMemAccessFromHost);
    set(p.maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor);
    set(p.accessPolicyMaxWindowSize, cudaDevAttrMaxAccessPolicyWindowSize);
    set(p.reservedSharedMemPerBlock, cudaDevAttrReservedSharedMemoryPerBlock);
    set(p.hostRegisterSupported, cudaDevAttrHostRegisterSupported);
    set(p.sparseCudaArraySupported, cudaDevAttrSparseCudaArraySupported);
    set(p.hostRegisterReadOnlySupported, cudaDevAttrHostRegisterReadOnlySupported);
    set(p.timelineSemaphoreInteropSupported, cudaDevAttrTimelineSemaphoreInteropSupported);
    set(p.memoryPoolsSupported, cudaDevAttrMemoryPoolsSupported);
    set(p.gpuDirectRDMASupported, cudaDevAttrGPUDirectRDMASupported);
    set(p.gpuDirectRDMAFlushWritesOptions, cudaDevAttrGPUDirectRDMAFlushWritesOptions);
    set(p.gpuDirectRDMAWritesOrdering, cudaDevAttrGPUDirectRDMAWritesOrdering);
    set(p.memoryPoolSupportedHandleTypes, cudaDevAttrMemoryPoolSupportedHandleTypes);
    set(p.deferredMappingCudaArraySupported, cudaDevAttrDeferredMappingCudaArraySupported);
    set(p.ipcEventSupported, cudaDevAttrIpcEventSupport);
    set(p.clusterLaunch, cudaDevAttrClusterLaunch);
    set(p.unifiedFunctionPointers, cudaDevAttrReserved129);
    set(p.deviceNumaConfig, cudaDevAttrNumaConfig);
    set(p.deviceNumaId, cudaDevAttrNumaId);
    set(p.mpsEnabled, cudaDevAttrMpsEnabled);
    set(p.hostNumaId, cudaDevAttrHostNumaId);
    set(p.gpuPciDeviceID, cudaDevAttrGpuPciDeviceId);
    set(p.gpuPciSubsystemID, cudaDevAttrGpuPciSubsystemId);
    set(p.hostNumaMultinodeIpcSupported, cudaDevAttrHostNumaMultinodeIpcSupported);

    set(p.clockRate, cudaDevAttrClockRate);
    set(p.deviceOverlap, cudaDevAttrGpuOverlap);
    set(p.kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout);
    set(p.computeMode, cudaDevAttrComputeMode);
    set(p.maxTexture1DLinear, cudaDevAttrMaxTexture1DLinearWidth);
    set(p.memoryClockRate, cudaDevAttrMemoryClockRate);
    set(p.singleToDoublePrecisionPerfRatio, cudaDevAttrSingleToDoublePrecisionPerfRatio);
    set(p.cooperativeMultiDeviceLaunch, cudaDevAttrReserved96);
}

}  // namespace

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
    return contextless_call(
        [&](Context&) { deref(value) = static_cast<int>(attribute_value(context_of(device), attribute)); });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int bytes, int device) {
    return contextless_call([&](Context&) {
        const Context& context = context_of(device);
        require(text != nullptr && bytes > 0);
        const auto [domain, bus, slot] = pci_address(context);
        require(std::snprintf(text, bytes, "%04X:%02X:%02X.0", domain, bus, slot) < bytes);
    });
}

cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* text) {
    return contextless_call([&](Context&) {
        require(device != nullptr && text != nullptr);
        std::array<unsigned, 3> wanted{};
        auto& [domain, bus, slot] = wanted;
        // NOLINTBEGIN(cert-err34-c): a number out of range matches no device.
        if (std::sscanf(text, "%x:%x:%x", &domain, &bus, &slot) != 3) {
            domain = 0;
            require(std::sscanf(text, "%x:%x", &bus, &slot) == 2);
        }
        // NOLINTEND(cert-err34-c)
        u32 ordinal = 0;
        while (pci_address(context_of(ordinal)) != wanted) ++ordinal;  // Past the last device, this throws.
        *device = static_cast<int>(ordinal);
    });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
    return contextless_call([&](Context&) {
        const Context& context = context_of(device);
        fill_properties(context, deref(properties));
    });
}

cudaError_t cudaGetDeviceProperties_v2(cudaDeviceProp12* properties, int device) {
    return contextless_call([&](Context&) {
        const Context& context = context_of(device);
        fill_properties(context, deref(properties));
    });
}
