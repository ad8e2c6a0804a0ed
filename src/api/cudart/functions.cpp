// Kernels' attributes and occupancy.
#include <algorithm>

#include "device/occupancy.hpp"
#include "runtime/entry.hpp"
#include "runtime/program.hpp"

using namespace simt;
using namespace simt::runtime;

namespace {

u32 carveout_percent(Context& context, const KernelSettings& kernel) {
    if (kernel.carveout_percent) return *kernel.carveout_percent;
    switch (kernel.cache_config == cudaFuncCachePreferNone ? context.settings().cache_config.load()
                                                           : kernel.cache_config) {
        case cudaFuncCachePreferL1: return 0;
        case cudaFuncCachePreferEqual: return 50;
        default: return 100;
    }
}

u32 resident_blocks(Context& context, const LoadedKernel& kernel, int threads, u64 dynamic_bytes) {
    const device::Description& device = context.device();
    require(threads > 0);
    if (dynamic_bytes > device::max_dynamic_shared_bytes(device, kernel.limits())) return 0;
    const backend::Kernel::Attributes& attributes = kernel.code->attributes();
    const device::BlockShape block{static_cast<u32>(threads), kernel.code->registers(),
                                   attributes.static_shared_bytes + static_cast<u32>(dynamic_bytes)};
    return device::blocks_per_sm(device, block, carveout_percent(context, kernel.settings));
}

}  // namespace

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
    return device_call([&](Context& context) {
        const device::Description& device = context.device();
        const LoadedKernel loaded = program().kernel(context.backend(), kernel);
        const backend::Kernel::Attributes& code = loaded.code->attributes();
        const u32 max_threads = device::max_threads_per_block(device, loaded.code->registers());
        const std::optional<u32> carveout = loaded.settings.carveout_percent;
        result(attributes) = {
            .sharedSizeBytes = code.static_shared_bytes,
            .constSizeBytes = code.constant_bytes,
            .localSizeBytes = code.local_bytes,
            .maxThreadsPerBlock =
                static_cast<int>(std::min(code.max_threads.value_or(max_threads), device.max_threads_per_block)),
            .numRegs = static_cast<int>(loaded.code->registers()),
            .ptxVersion = static_cast<int>(code.target),
            .binaryVersion = static_cast<int>(device.capability()),
            .maxDynamicSharedSizeBytes = static_cast<int>(device::max_dynamic_shared_bytes(device, loaded.limits())),
            .preferredShmemCarveout = carveout ? static_cast<int>(*carveout) : cudaSharedmemCarveoutDefault,
        };
    });
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
    return device_call([&](Context& context) {
        LoadedKernel loaded = program().kernel(context.backend(), kernel);
        if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
            require_between<s64>(
                value, 0, s64{context.device().shared_bytes_per_block_opt_in} - loaded.limits().static_shared_bytes);
            loaded.settings.max_dynamic_shared_bytes = value;
        } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
            require_between<int>(value, cudaSharedmemCarveoutDefault, cudaSharedmemCarveoutMaxShared);
            loaded.settings.carveout_percent = value < 0 ? std::nullopt : std::optional<u32>(value);
        } else if (attribute >= cudaFuncAttributeRequiredClusterWidth &&
                   attribute <= cudaFuncAttributeRequiredClusterDepth) {
            require(value > 0);
            Dim3& size = loaded.settings.cluster.emplace(loaded.settings.cluster.value_or(Dim3{1, 1, 1}));
            *std::array{&size.x, &size.y, &size.z}[attribute - cudaFuncAttributeRequiredClusterWidth] =
                static_cast<u32>(value);
        } else if (attribute == cudaFuncAttributeNonPortableClusterSizeAllowed) {
            loaded.settings.allows_large_clusters = value != 0;
        } else {
            require(attribute == cudaFuncAttributeClusterSchedulingPolicyPreference);
        }
        program().configure(context.backend(), kernel, loaded.settings);
    });
}

cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache config) {
    return device_call([&](Context& context) {
        KernelSettings settings = program().kernel(context.backend(), kernel).settings;
        require_between(config, cudaFuncCachePreferNone, cudaFuncCachePreferEqual);
        settings.cache_config = config;
        program().configure(context.backend(), kernel, settings);
    });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* kernel, cudaSharedMemConfig config) {
    return device_call([&](Context& context) {
        program().kernel(context.backend(), kernel);
        require_between(config, cudaSharedMemBankSizeDefault, cudaSharedMemBankSizeEightByte);
    });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int threads,
                                                          size_t shared_bytes) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, threads, shared_bytes,
                                                                  cudaOccupancyDefault);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel, int threads,
                                                                   size_t shared_bytes, unsigned flags) {
    return device_call([&](Context& context) {
        require_flags(flags, cudaOccupancyDisableCachingOverride);
        const LoadedKernel loaded = program().kernel(context.backend(), kernel);
        result(blocks) = static_cast<int>(resident_blocks(context, loaded, threads, shared_bytes));
    });
}

// Like CUDA 13's, this leaves the driver's reserve out of the sum.
cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, const void* kernel, int blocks,
                                                      int threads) {
    return device_call([&](Context& context) {
        const device::Description& device = context.device();
        const LoadedKernel loaded = program().kernel(context.backend(), kernel);
        require_between<s64>(blocks, 1, resident_blocks(context, loaded, threads, 0));
        const device::KernelLimits limits = loaded.limits();
        result(shared_bytes) = std::min(device.sm.shared_bytes / static_cast<u32>(blocks) - limits.static_shared_bytes,
                                        device::max_dynamic_shared_bytes(device, limits));
    });
}
