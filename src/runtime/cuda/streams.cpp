// Streams, their callbacks, and events.
#include <algorithm>

#include "runtime/entry.hpp"
#include "runtime/thread_state.hpp"

using namespace simt;
using namespace simt::runtime;

namespace {

constexpr int kLeastPriority = 0;
constexpr int kGreatestPriority = -5;

/// Queues the program's `function(status)`, where `status` is the sticky error by then.
void call_in_stream(Context& context, cudaStream_t stream, std::function<void(cudaError_t)> function) {
    context.backend().call_host(*context.stream(stream).queue, [&context, call = std::move(function)] {
        context.flush_output();
        this_thread().in_callback = true;
        call(code_of(context.backend().sticky_error()));
        this_thread().in_callback = false;
    });
}

/// A query's answer. The work may have become done by faulting, so the sticky error is read last.
cudaError_t readiness(Context& context, bool done) {
    context.check();
    return done ? cudaSuccess : cudaErrorNotReady;
}

}  // namespace

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, cudaStreamDefault); }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
    return cudaStreamCreateWithPriority(stream, flags, kLeastPriority);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
    return device_call([&](Context& context) {
        require_flags(flags, cudaStreamNonBlocking);
        const auto kind = flags == 0 ? backend::StreamKind::Blocking : backend::StreamKind::NonBlocking;
        result(stream) = static_cast<cudaStream_t>(context.new_handle());
        context.state().streams.set(*stream, {context.backend().create_stream(kind), flags,
                                              std::clamp(priority, kGreatestPriority, kLeastPriority)});
    });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return device_call(
        [&](Context& context) { require(context.state().streams.erase(stream), cudaErrorInvalidResourceHandle); });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
    return device_call([&](Context&) {
        if (least != nullptr) *least = kLeastPriority;
        if (greatest != nullptr) *greatest = kGreatestPriority;
    });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
    return device_call([&](Context& context) { result(flags) = context.stream(stream).flags; });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
    return device_call([&](Context& context) { result(priority) = context.stream(stream).priority; });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
    return device_call([&](Context& context) {
        context.stream(stream);
        result(status) = cudaStreamCaptureStatusNone;  // No capture can begin.
    });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return device_call(
        [&](Context& context) { return readiness(context, context.backend().idle(*context.stream(stream).queue)); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return host_call([&](Context& context) { context.synchronize(*context.stream(stream).queue); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    return device_call([&](Context& context) {
        require_flags(flags, cudaEventWaitExternal);
        const auto queue = context.stream(stream).queue;
        if (const auto marker = context.event(event).marker) context.backend().wait_for(*queue, marker);
    });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned flags) {
    return host_call([&](Context& context) {
        // Until the program has heard of a fault, it is the callback that does, however soon the kernel faulted.
        if (context.has_thrown_sticky_error()) context.check();
        require(callback != nullptr);
        require_flags(flags, 0);
        call_in_stream(context, stream, [=](cudaError_t status) { callback(stream, status, data); });
    });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
    return device_call([&](Context& context) {
        require(function != nullptr);
        call_in_stream(context, stream, [=](cudaError_t status) {
            if (status == cudaSuccess) function(data);
        });
    });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
    return device_call([&](Context& context) {
        require_flags(flags, cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess);
        require((flags & cudaEventInterprocess) == 0 || (flags & cudaEventDisableTiming) != 0);
        result(event) = static_cast<cudaEvent_t>(context.new_handle());
        context.state().events.set(*event, {flags});
    });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return device_call(
        [&](Context& context) { require(context.state().events.erase(event), cudaErrorInvalidResourceHandle); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return device_call([&](Context& context) {
        const unsigned flags = context.event(event).flags;
        context.state().events.set(event, {flags, context.backend().mark(*context.stream(stream).queue)});
    });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
    const cudaError_t error = device_call([&](Context&) { require_flags(flags, cudaEventRecordExternal); });
    return error != cudaSuccess ? error : cudaEventRecord(event, stream);
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    return device_call([&](Context& context) {
        const auto marker = context.event(event).marker;
        return readiness(context, !marker || context.backend().reached(*marker));
    });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return host_call([&](Context& context) {
        if (const auto marker = context.event(event).marker) context.synchronize(*marker);
        context.check();
    });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
    return device_call([&](Context& context) {
        require(milliseconds != nullptr);
        const auto time_of = [&](cudaEvent_t handle) {
            const EventInfo event = context.event(handle);
            require(event.marker && (event.flags & cudaEventDisableTiming) == 0, cudaErrorInvalidResourceHandle);
            return context.backend().reached(*event.marker);
        };
        const auto from = time_of(start);
        const auto to = time_of(end);
        if (!from || !to) return cudaErrorNotReady;
        *milliseconds = std::chrono::duration<float, std::milli>(*to - *from).count();
        return cudaSuccess;
    });
}
