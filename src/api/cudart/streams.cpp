// Streams, their capture, host functions and events.
#include "api/cudart/translate.hpp"
#include "runtime/capture.hpp"
#include "runtime/thread_state.hpp"

using namespace simt;
using namespace simt::cudart;
using backend::StreamKind;

namespace {

constexpr std::pair<cudaStreamCaptureMode, CaptureMode> kCaptureModes[] = {
    {cudaStreamCaptureModeGlobal, CaptureMode::Global},
    {cudaStreamCaptureModeThreadLocal, CaptureMode::ThreadLocal},
    {cudaStreamCaptureModeRelaxed, CaptureMode::Relaxed},
};

cudaError_t readiness(bool is_done) { return is_done ? cudaSuccess : cudaErrorNotReady; }

/// Adapts a stream callback, which also takes its stream and the device's status, to a plain host function.
struct StreamCallback {
    cudaStreamCallback_t function;
    cudaStream_t stream;
    void* data;
    Context& context;

    static void run_and_delete(void* argument) {
        const std::unique_ptr<StreamCallback> self(static_cast<StreamCallback*>(argument));
        self->function(self->stream, to_cuda(code_of(self->context.backend().sticky_error())), self->data);
    }
};

}  // namespace

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, cudaStreamDefault); }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
    return cudaStreamCreateWithPriority(stream, flags, kLeastPriority);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
    return device_call([&](Context& context) {
        require_flags(flags, cudaStreamNonBlocking);
        require(stream != nullptr);
        const StreamKind kind = flags == 0 ? StreamKind::Blocking : StreamKind::NonBlocking;
        *stream = std::bit_cast<cudaStream_t>(create_stream(context, kind, priority));
    });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return device_call([&](Context& context) { destroy_stream(context, id_of(stream)); });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
    return device_call([&](Context&) {
        if (least != nullptr) *least = kLeastPriority;
        if (greatest != nullptr) *greatest = kGreatestPriority;
    });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
    return device_call([&](Context& context) {
        const bool is_non_blocking = find_stream(context, id_of(stream)).kind == StreamKind::NonBlocking;
        deref(flags) = is_non_blocking ? cudaStreamNonBlocking : cudaStreamDefault;
    });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
    return device_call([&](Context& context) { deref(priority) = find_stream(context, id_of(stream)).priority; });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return device_call([&](Context& context) { return readiness(is_idle(context, id_of(stream))); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return api_call([&](Context& context) { synchronize(context, id_of(stream)); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    return device_call([&](Context& context) {
        require_flags(flags, cudaEventWaitExternal);
        wait_for_event(context, id_of(event), id_of(stream), flags == 0 ? InCapture::AddEdge : InCapture::AddNode);
    });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned flags) {
    return api_call([&](Context& context) {
        // The simulator may fault sooner than a GPU would. Until some call has returned that error, this one succeeds,
        // so that the callback is the one to receive it.
        if (context.has_thrown_sticky_error()) context.check();
        require(callback != nullptr);
        require_flags(flags, 0);
        auto adapter = std::make_unique<StreamCallback>(StreamCallback{callback, stream, data, context});
        add_callback(context, id_of(stream), StreamCallback::run_and_delete, adapter.get());
        static_cast<void>(adapter.release());
    });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
    return device_call(
        [&](Context& context) { submit(context, id_of(stream), host_function_command(function, data)); });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
    return device_call(
        [&](Context& context) { begin_capture(context, id_of(stream), from_cuda(kCaptureModes, mode)); });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
    return device_call([&](Context& context) {
        deref(graph) = nullptr;
        *graph = handle_of(end_capture(context, id_of(stream)));
    });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                                     cudaGraph_t* graph, const cudaGraphNode_t** dependencies,
                                     const cudaGraphEdgeData** edges, size_t* count) {
    return device_call([&](Context& context) {
        const auto capturing = peek_capture(context, find_stream(context, id_of(stream)));
        deref(status) = cudaStreamCaptureStatusNone;
        if (!capturing) return;
        const Capture& capture = *capturing->capture;
        *status = capture.is_invalid ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
        if (id != nullptr) *id = static_cast<u64>(capture.graph_id);
        if (graph != nullptr) *graph = handle_of(capture.graph_id);
        if (dependencies != nullptr)
            *dependencies = reinterpret_cast<const cudaGraphNode_t*>(capturing->dependencies.data());
        if (edges != nullptr) *edges = nullptr;
        if (count != nullptr) *count = capturing->dependencies.size();
    });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
    return cudaStreamGetCaptureInfo(stream, status);
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
    return api_call([&](Context&) {
        const CaptureMode wanted = from_cuda(kCaptureModes, deref(mode));
        *mode = to_cuda(kCaptureModes, std::exchange(this_thread().capture_mode, wanted));
    });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
    return device_call([&](Context& context) {
        require_flags(flags, cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess);
        const bool has_timing = (flags & cudaEventDisableTiming) == 0;
        require(event != nullptr && !(has_timing && (flags & cudaEventInterprocess) != 0));
        *event = handle_of(create_event(context, has_timing));
    });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return device_call([&](Context& context) { destroy_event(context, id_of(event)); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return cudaEventRecordWithFlags(event, stream, 0);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
    return device_call(
        [&](Context& context) {
            require_flags(flags, cudaEventRecordExternal);
            record_event(context, id_of(event), id_of(stream), flags == 0 ? InCapture::AddEdge : InCapture::AddNode);
        },
        flags == 0 ? "cudaEventRecord" : __func__);
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    return device_call([&](Context& context) { return readiness(is_reached(context, id_of(event))); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return api_call([&](Context& context) { synchronize(context, id_of(event)); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
    return device_call([&](Context& context) {
        require(milliseconds != nullptr);
        const std::optional<float> elapsed = elapsed_milliseconds(context, id_of(start), id_of(end));
        if (elapsed) *milliseconds = *elapsed;
        return readiness(elapsed.has_value());
    });
}
