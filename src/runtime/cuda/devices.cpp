// Choosing, setting up, waiting for and resetting the device.
#include <cuda_profiler_api.h>

#include <bit>

#include "runtime/entry.hpp"

using namespace simt::runtime;

namespace {

struct Limit {
    const char* name;  ///< In the device's file.
    std::size_t most;
};

Limit describe(cudaLimit limit) {
    constexpr std::size_t kAny = SIZE_MAX;
    switch (limit) {
        case cudaLimitStackSize: return {"StackSize", 512 << 10};
        case cudaLimitPrintfFifoSize: return {"PrintfFifoSize", kAny};
        case cudaLimitMallocHeapSize: return {"MallocHeapSize", kAny};
        case cudaLimitDevRuntimePendingLaunchCount: return {"DevRuntimePendingLaunchCount", kAny};
        case cudaLimitMaxL2FetchGranularity: return {"MaxL2FetchGranularity", 128};
        case cudaLimitPersistingL2CacheSize: return {"PersistingL2CacheSize", kAny};
        default: throw CudaError(cudaErrorUnsupportedLimit);
    }
}

}  // namespace

cudaError_t cudaDriverGetVersion(int* version) {
    return host_call([&](Context&) { result(version) = CUDART_VERSION; });
}

cudaError_t cudaRuntimeGetVersion(int* version) { return cudaDriverGetVersion(version); }

cudaError_t cudaGetDeviceCount(int* count) {
    if (count != nullptr) *count = 0;  // For a program that ignores a failure to start.
    return host_call([&](Context&) { result(count) = 1; });
}

cudaError_t cudaGetDevice(int* device) {
    return host_call([&](Context&) { result(device) = 0; });
}

cudaError_t cudaSetDevice(int device) {
    return host_call([&](Context&) { require_device(device); });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
    return host_call([&](Context&) {
        require(wanted != nullptr);
        result(device) = 0;
    });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
    return host_call([&](Context& context) { result(flags) = context.state().device_flags | cudaDeviceMapHost; });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    return host_call([&](Context& context) {
        require_flags(flags, cudaDeviceMask);
        require(std::popcount(flags & cudaDeviceScheduleMask) <= 1);
        context.state().device_flags = flags;
    });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
    return device_call([&](Context& context) {
        result(value) = context.state().limits.find(limit).value_or(context.device().limits.at(describe(limit).name));
    });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
    return device_call([&](Context& context) {
        require(value <= describe(limit).most);
        context.backend().set_limit(describe(limit).name, value);
        context.state().limits.set(limit, value);
    });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* config) {
    return device_call([&](Context& context) { result(config) = context.state().cache_config; });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) {
    return device_call([&](Context& context) {
        require_between(config, cudaFuncCachePreferNone, cudaFuncCachePreferEqual);
        context.state().cache_config = config;
    });
}

// Banks have been 4 bytes wide since Maxwell, whatever the program asks for.
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config) {
    return device_call([&](Context&) { result(config) = cudaSharedMemBankSizeFourByte; });
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config) {
    return device_call(
        [&](Context&) { require_between(config, cudaSharedMemBankSizeDefault, cudaSharedMemBankSizeEightByte); });
}

cudaError_t cudaDeviceCanAccessPeer(int* can_access, int device, int peer) {
    return host_call([&](Context&) {
        require_device(device);
        require_device(peer);
        result(can_access) = 0;
    });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
    return device_call([&](Context&) {
        require_device(peer);
        throw CudaError(cudaErrorPeerAccessUnsupported);
    });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
    return device_call([&](Context&) {
        require_device(peer);
        throw CudaError(cudaErrorPeerAccessNotEnabled);
    });
}

cudaError_t cudaDeviceSynchronize() {
    return host_call([](Context& context) { context.synchronize(); });
}

cudaError_t cudaDeviceReset() {
    return host_call([](Context& context) { context.reset(); });
}

cudaError_t cudaProfilerStart() {
    return device_call([](Context&) {});
}

cudaError_t cudaProfilerStop() {
    return device_call([](Context&) {});
}
