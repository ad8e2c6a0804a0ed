// Stream capture.
#include "runtime/capture.hpp"

#include "api/cudart/translate.hpp"
#include "runtime/thread_state.hpp"

using namespace simt;
using namespace simt::cudart;

namespace {

constexpr std::pair<cudaStreamCaptureMode, CaptureMode> kCaptureModes[] = {
    {cudaStreamCaptureModeGlobal, CaptureMode::Global},
    {cudaStreamCaptureModeThreadLocal, CaptureMode::ThreadLocal},
    {cudaStreamCaptureModeRelaxed, CaptureMode::Relaxed},
};

}  // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
    return device_call(
        [&](Context& context) { begin_capture(context, id_of(stream), from_cuda(kCaptureModes, mode)); });
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t* after,
                                          const cudaGraphEdgeData* /*edges*/, size_t count,
                                          cudaStreamCaptureMode mode) {
    return device_call([&](Context& context) {
        begin_capture(context, id_of(stream), from_cuda(kCaptureModes, mode), find_graph(context, id_of(graph)),
                      ids_of(after, count));
    });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
    return device_call([&](Context& context) {
        if (graph != nullptr) *graph = nullptr;
        const GraphId captured = end_capture(context, id_of(stream), graph != nullptr);
        if (graph != nullptr) *graph = handle_of(captured);
    });
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* nodes,
                                                const cudaGraphEdgeData* /*edges*/, size_t count, unsigned flags) {
    return device_call([&](Context& context) {
        require_flags(flags, cudaStreamSetCaptureDependencies);
        update_capture_dependencies(context, id_of(stream), ids_of(nodes, count), flags != 0);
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
        if (id != nullptr) *id = capture.id;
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
