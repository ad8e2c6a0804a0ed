// Streams, host functions and events.
#include "api/cudart/translate.hpp"
#include "runtime/capture.hpp"

using namespace simt;
using namespace simt::cudart;
using backend::StreamKind;

namespace {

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
        const bool is_non_blocking = uncaptured_stream(context, id_of(stream)).kind == StreamKind::NonBlocking;
        deref(flags) = is_non_blocking ? cudaStreamNonBlocking : cudaStreamDefault;
    });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
    return device_call([&](Context& context) { deref(priority) = stream_priority(context, id_of(stream)); });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
    return device_call([&](Context& context) { deref(id) = unique_number(context, id_of(stream)); });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
    return device_call(
        [&](Context& context) { deref(device) = static_cast<int>(uncaptured_stream(context, id_of(stream)).device); });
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
