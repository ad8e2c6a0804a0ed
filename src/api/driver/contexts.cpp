// Primary and created contexts, the context stack, and the settings of the current context.
#include "api/driver/forward.hpp"
#include "runtime/devices.hpp"
#include "runtime/streams.hpp"

using namespace simt;
using namespace simt::driver;
using cudart::checked_device_flags;

namespace {

/// The stack belongs to the thread, so unlike the rest of the API it may be used inside a host function.
template <class Body>
CUresult stack_call(Body body, const char* symbol = __builtin_FUNCTION()) {
    return guarded_call(
        [&] {
            require_initialized();
            body();
        },
        symbol);
}

/// Programs ask about the current context to learn whether there is one, so its absence is no misuse.
std::shared_ptr<ContextHandle> queried_context(Context& context, CUcontext handle) {
    require(handle != nullptr || top_context() != nullptr, ErrorCode::InvalidContext);
    return find_context(context, handle != nullptr ? id_of(handle) : top_context()->id);
}

CUlimit checked(CUlimit limit) {
    require(limit >= 0 && limit < CU_LIMIT_MAX);
    return limit;
}

Context& peer_of(Context& context, CUcontext peer) { return context_of(find_context(context, id_of(peer))->device); }

}  // namespace

CUresult cuDevicePrimaryCtxRetain(CUcontext* handle, CUdevice device) {
    return driver_call([&](Context&) {
        Context& context = context_of(device);
        deref(handle) = handle_of(context.primary()->id);
        retain_primary_context(context);
    });
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
    return driver_call([&](Context&) { release_primary_context(context_of(device)); });
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice device) {
    return driver_call([&](Context&) { reset_primary_context(context_of(device)); });
}

CUresult cuDevicePrimaryCtxSetFlags_v2(CUdevice device, unsigned flags) {
    return driver_call([&](Context&) {
        require((flags & CU_CTX_MAP_HOST) == 0);
        context_of(device).primary()->flags = checked_device_flags(flags);
    });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* is_active) {
    return driver_call([&](Context&) {
        const ContextHandle& primary = *context_of(device).primary();
        deref(flags) = primary.flags & ~unsigned{CU_CTX_MAP_HOST};
        deref(is_active) = primary.is_active ? 1 : 0;
    });
}

CUresult cuCtxCreate_v4(CUcontext* handle, CUctxCreateParams* parameters, unsigned flags, CUdevice device) {
    return driver_call([&](Context&) {
        Context& context = context_of(device);
        require(handle != nullptr);
        if (parameters != nullptr && parameters->cigParams != nullptr)
            throw Failure(Failure::Kind::Unsupported, "cuCtxCreate: simt has no graphics interop");
        if (parameters != nullptr && parameters->execAffinityParams != nullptr && parameters->numExecAffinityParams > 0)
            return CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY;
        *handle = handle_of(create_context(context, checked_device_flags(flags)));
        return CUDA_SUCCESS;
    });
}

CUresult cuCtxDestroy_v2(CUcontext handle) {
    return driver_call([&](Context& context) {
        require(handle != nullptr);
        destroy_context(context, id_of(handle));
    });
}

CUresult cuCtxPushCurrent_v2(CUcontext handle) {
    return driver_call([&](Context& context) {
        require(handle != nullptr);
        push_context(find_context(context, id_of(handle)));
    });
}

CUresult cuCtxPopCurrent_v2(CUcontext* handle) {
    return stack_call([&] {
        const std::shared_ptr<ContextHandle> popped = pop_context();
        require(popped != nullptr, ErrorCode::InvalidContext);
        if (handle != nullptr) *handle = handle_of(popped->id);
    });
}

CUresult cuCtxSetCurrent(CUcontext handle) {
    return driver_call([&](Context& context) {
        const auto next = handle != nullptr ? find_context(context, id_of(handle)) : nullptr;
        pop_context();
        if (next) push_context(next);
    });
}

CUresult cuCtxGetCurrent(CUcontext* handle) {
    return stack_call([&] { deref(handle) = top_context() != nullptr ? handle_of(top_context()->id) : nullptr; });
}

CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext handle) {
    return driver_call(
        [&](Context& context) { deref(device) = static_cast<CUdevice>(queried_context(context, handle)->device); });
}

CUresult cuCtxGetDevice(CUdevice* device) { return cuCtxGetDevice_v2(device, nullptr); }

CUresult cuCtxGetId(CUcontext handle, unsigned long long* id) {
    return driver_call([&](Context& context) { deref(id) = static_cast<u64>(queried_context(context, handle)->id); });
}

CUresult cuCtxGetApiVersion(CUcontext handle, unsigned* version) {
    constexpr unsigned kFirstWith64BitAddresses = 3020;
    return driver_call([&](Context& context) {
        queried_context(context, handle);
        deref(version) = kFirstWith64BitAddresses;
    });
}

CUresult cuCtxGetFlags(unsigned* flags) {
    return driver_call([&](Context& context) {
        const std::shared_ptr<ContextHandle> current = queried_context(context, nullptr);
        deref(flags) = current->flags | (current->is_primary ? CU_CTX_MAP_HOST : 0);
    });
}

CUresult cuCtxSetFlags(unsigned flags) {
    return context_call([&](Context&) { active_context().flags = checked_device_flags(flags); });
}

CUresult cuCtxSynchronize_v2(CUcontext handle) {
    return driver_call(
        [&](Context& context) { synchronize_device(context_of(context_or_current(context, handle)->device)); });
}

CUresult cuCtxSynchronize() { return cuCtxSynchronize_v2(nullptr); }

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
    return context_call([&](Context& context) {
        call_runtime(cudaDeviceEnablePeerAccess, static_cast<int>(peer_of(context, peer).ordinal()), flags);
    });
}

CUresult cuCtxDisablePeerAccess(CUcontext peer) {
    return context_call([&](Context& context) { disable_peer_access(context, peer_of(context, peer)); });
}

// A context's events are rare enough that these two wait on the host, which orders at least as much as CUDA does.

CUresult cuCtxRecordEvent(CUcontext handle, CUevent event) {
    return driver_call([&](Context& context) {
        Context& device = context_of(context_or_current(context, handle)->device);
        synchronize_device(device);
        record_event(device, id_of(event), StreamId::Legacy, InCapture::AddEdge);
    });
}

CUresult cuCtxWaitEvent(CUcontext handle, CUevent event) {
    return driver_call([&](Context& context) {
        context_or_current(context, handle);
        synchronize(context, id_of(event));
    });
}

CUresult cuCtxGetLimit(size_t* value, CUlimit limit) {
    return context_call([&](Context&) { call_runtime(cudaDeviceGetLimit, value, checked(limit)); });
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
    return context_call([&](Context&) { call_runtime(cudaDeviceSetLimit, checked(limit), value); });
}

SIMT_FORWARD(context_call, cuCtxGetCacheConfig, cudaDeviceGetCacheConfig, 1)
SIMT_FORWARD(context_call, cuCtxSetCacheConfig, cudaDeviceSetCacheConfig, 1)
SIMT_FORWARD(context_call, cuCtxGetSharedMemConfig, cudaDeviceGetSharedMemConfig, 1)
SIMT_FORWARD(context_call, cuCtxSetSharedMemConfig, cudaDeviceSetSharedMemConfig, 1)
SIMT_FORWARD(context_call, cuCtxGetStreamPriorityRange, cudaDeviceGetStreamPriorityRange, 2)

// The simulator has no such cache to reset, and NVIDIA's profilers do not watch it.

CUresult cuCtxResetPersistingL2Cache() {
    return context_call([](Context& context) { context.check(); });
}

CUresult cuProfilerStart() {
    return context_call([](Context& context) { context.check(); });
}

CUresult cuProfilerStop() {
    return context_call([](Context& context) { context.check(); });
}
