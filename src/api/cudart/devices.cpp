// Choosing, setting up, waiting for and resetting the device.
#include <cuda_profiler_api.h>

#include <bit>

#include "ir/kernel.hpp"
#include "runtime/capture.hpp"
#include "runtime/entry.hpp"
#include "runtime/thread_state.hpp"

using namespace simt::runtime;

namespace {

struct Limit {
    const char* name;  ///< In the device's file.
    std::size_t most;
};

Limit describe(cudaLimit limit) {
    constexpr std::size_t kAny = SIZE_MAX;
    switch (limit) {
        case cudaLimitStackSize: return {"StackSize", simt::ir::kMaxLocalBytes};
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
    return host_call([&](Context&) { result(count) = static_cast<int>(Process::get().contexts().size()); });
}

cudaError_t cudaGetDevice(int* device) {
    return host_call([&](Context& context) { result(device) = static_cast<int>(context.ordinal()); });
}

cudaError_t cudaSetDevice(int device) {
    return host_call([&](Context&) {
        Process::get().context(device);
        this_thread().device = device;
    });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
    return host_call([&](Context&) {
        require(wanted != nullptr);
        result(device) = 0;
    });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
    return host_call([&](Context& context) { result(flags) = context.settings().device_flags | cudaDeviceMapHost; });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    return host_call([&](Context& context) {
        require_flags(flags, cudaDeviceMask);
        require(std::popcount(flags & cudaDeviceScheduleMask) <= 1);
        context.settings().device_flags = flags;
    });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
    return device_call([&](Context& context) {
        result(value) =
            context.settings().limits.find(limit).value_or(context.device().limits.at(describe(limit).name));
    });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
    return device_call([&](Context& context) {
        require(value <= describe(limit).most);
        if (!context.backend().set_limit(describe(limit).name, value))
            throw Misuse(cudaErrorInvalidValue, "the limit must be set before a kernel uses what it limits");
        context.settings().limits.set(limit, value);
    });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* config) {
    return device_call([&](Context& context) { result(config) = context.settings().cache_config; });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) {
    return device_call([&](Context& context) {
        require_between(config, cudaFuncCachePreferNone, cudaFuncCachePreferEqual);
        context.settings().cache_config = config;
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
        result(can_access) = &Process::get().context(device) != &Process::get().context(peer) ? 1 : 0;
    });
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int device, int peer) {
    return host_call([&](Context&) {
        require(&Process::get().context(device) != &Process::get().context(peer), cudaErrorInvalidDevice);
        require_between(attribute, cudaDevP2PAttrPerformanceRank, cudaDevP2PAttrCudaArrayAccessSupported);
        result(value) = attribute == cudaDevP2PAttrPerformanceRank ? 0 : 1;
    });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
    return device_call([&](Context& context) {
        const Context& other = Process::get().context(peer);
        require(&other != &context, cudaErrorPeerAccessUnsupported);
        require_flags(flags, 0);
        require(context.backend().set_peer_access(other.ordinal(), true), cudaErrorPeerAccessAlreadyEnabled);
    });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
    return device_call([&](Context& context) {
        const Context& other = Process::get().context(peer);
        context.backend().synchronize();  // Queued kernels may count on it.
        require(context.backend().set_peer_access(other.ordinal(), false), cudaErrorPeerAccessNotEnabled);
    });
}

cudaError_t cudaDeviceSynchronize() {
    return host_call([](Context& context) {
        require_no_capture(context, true);
        context.synchronize();
    });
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
