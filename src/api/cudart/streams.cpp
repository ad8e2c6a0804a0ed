// Streams, their callbacks, and events.
#include <algorithm>

#include "api/cudart/works.hpp"
#include "runtime/capture.hpp"
#include "runtime/entry.hpp"
#include "runtime/thread_state.hpp"

using namespace simt;
using namespace simt::runtime;

namespace {

constexpr int kLeastPriority = 0;
constexpr int kGreatestPriority = -5;

/// Queues the program's `function(status)`, where `status` is the sticky error by then.
void call_in_stream(Context& context, backend::Stream& stream, std::function<void(cudaError_t)> function) {
    context.backend().call_host(stream, [&context, call = std::move(function)] {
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

/// The device that a stream or an event belongs to, which need not be the current one.
Context& owner_of(u32 device) { return Process::get().context(static_cast<int>(device)); }

EventInfo uncaptured_event(Context& context, cudaEvent_t handle) {
    const EventInfo event = context.event(handle);
    require(!event.captured || event.captured->capture->is_over, cudaErrorCapturedEvent);
    return event;
}

/// The stream's next work will come after what the event has captured.
void join_capture(Context& context, const StreamInfo& stream, const CapturingStream& captured) {
    require(!stream.is_legacy, cudaErrorStreamCaptureImplicit);
    std::shared_ptr<CapturingStream> own = capture_of(context, stream);
    if (!own)
        context.state().captures.set(stream.queue.get(), own = std::make_shared<CapturingStream>(CapturingStream{
                                                             captured.capture, {}, stream.flags == 0, stream.device}));
    require(own->capture == captured.capture, cudaErrorStreamCaptureMerge);
    for (cudaGraphNode_t node : captured.last) {
        if (std::ranges::count(own->last, node) == 0) own->last.push_back(node);
    }
}

}  // namespace

Work simt::runtime::host_work(cudaHostFn_t function, void* data) {
    require(function != nullptr);
    return {cudaGraphNodeTypeHost, [=](Context& context, backend::Stream& stream) {
                call_in_stream(context, stream, [=](cudaError_t status) {
                    if (status == cudaSuccess) function(data);
                });
            }};
}

Work simt::runtime::record_work(Context& context, cudaEvent_t event) {
    context.event(event);
    return {cudaGraphNodeTypeEventRecord, [event](Context& runner, backend::Stream& stream) {
                const EventInfo before = runner.event(event);
                runner.state().events.set(event, {before.device, before.flags, runner.backend().mark(stream)});
            }};
}

Work simt::runtime::wait_work(Context& context, cudaEvent_t event) {
    context.event(event);
    return {cudaGraphNodeTypeWaitEvent, [event](Context& runner, backend::Stream& stream) {
                if (const auto marker = runner.event(event).marker) runner.backend().wait_for(stream, marker);
            }};
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, cudaStreamDefault); }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
    return cudaStreamCreateWithPriority(stream, flags, kLeastPriority);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
    return device_call([&](Context& context) {
        require_flags(flags, cudaStreamNonBlocking);
        const auto kind = flags == 0 ? backend::StreamKind::Blocking : backend::StreamKind::NonBlocking;
        result(stream) = static_cast<cudaStream_t>(context.new_handle());
        context.state().streams.set(*stream, {context.backend().create_stream(kind), context.ordinal(), flags,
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

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return device_call(
        [&](Context& context) { return readiness(context, context.backend().idle(*uncaptured(context, stream))); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return host_call(
        [&](Context& context) { owner_of(context.stream(stream).device).synchronize(*uncaptured(context, stream)); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    return device_call([&](Context& context) {
        require_flags(flags, cudaEventWaitExternal);
        const StreamInfo target = context.stream(stream);
        const EventInfo awaited = context.event(event);
        if (awaited.captured && !awaited.captured->capture->is_over)
            return join_capture(context, target, *awaited.captured);
        if (flags == 0 && capture_of(context, target)) return require(!awaited.marker, cudaErrorStreamCaptureIsolation);
        submit(context, stream, wait_work(context, event));
    });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned flags) {
    return host_call([&](Context& context) {
        // Until the program has heard of a fault, it is the callback that does, however soon the kernel faulted.
        if (context.has_thrown_sticky_error()) context.check();
        require(callback != nullptr);
        require_flags(flags, 0);
        call_in_stream(context, *uncaptured(context, stream),
                       [=](cudaError_t status) { callback(stream, status, data); });
    });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
    return device_call([&](Context& context) { submit(context, stream, host_work(function, data)); });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
    return device_call([&](Context& context) {
        require_flags(flags, cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess);
        require((flags & cudaEventInterprocess) == 0 || (flags & cudaEventDisableTiming) != 0);
        result(event) = static_cast<cudaEvent_t>(context.new_handle());
        context.state().events.set(*event, {context.ordinal(), flags});
    });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return device_call(
        [&](Context& context) { require(context.state().events.erase(event), cudaErrorInvalidResourceHandle); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return cudaEventRecordWithFlags(event, stream, 0);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
    return device_call(
        [&](Context& context) {
            require_flags(flags, cudaEventRecordExternal);
            const EventInfo before = context.event(event);
            const StreamInfo target = context.stream(stream);
            if (before.device != target.device)
                throw Misuse(cudaErrorInvalidResourceHandle, "the event and the stream belong to different devices");
            const auto capturing = capture_of(context, target);
            if (capturing && flags == 0)
                return context.state().events.set(event, {before.device, before.flags, nullptr, *capturing});
            submit(context, stream, record_work(context, event));
        },
        flags == 0 ? "cudaEventRecord" : __func__);
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    return device_call([&](Context& context) {
        const auto marker = uncaptured_event(context, event).marker;
        return readiness(context, !marker || context.backend().reached(*marker));
    });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return host_call([&](Context& context) {
        const EventInfo awaited = uncaptured_event(context, event);
        if (awaited.marker) owner_of(awaited.device).synchronize(*awaited.marker);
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
