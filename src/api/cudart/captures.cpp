// Beginning, describing and ending the capture of a stream.
#include <algorithm>
#include <set>
#include <utility>

#include "runtime/addresses.hpp"
#include "runtime/capture.hpp"
#include "runtime/entry.hpp"
#include "runtime/thread_state.hpp"

using namespace simt;
using namespace simt::runtime;

namespace {

/// Whether some of the graph's work comes before none of `last`.
bool has_loose_ends(const Graph& graph, const std::vector<cudaGraphNode_t>& last) {
    std::set<cudaGraphNode_t> awaited(last.begin(), last.end());
    for (const auto& [handle, node] : graph.nodes) awaited.insert(node.after.begin(), node.after.end());
    return awaited.size() < graph.nodes.size();
}

}  // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
    return device_call([&](Context& context) {
        require_between(mode, cudaStreamCaptureModeGlobal, cudaStreamCaptureModeRelaxed);
        const StreamInfo origin = context.stream(stream);
        if (origin.is_legacy) throw Misuse(cudaErrorStreamCaptureUnsupported, "the default stream cannot be captured");
        require(!capture_of(context, origin), cudaErrorIllegalState);
        const CapturingStream::Capture capture{static_cast<cudaGraph_t>(context.new_handle()),
                                               std::make_shared<Graph>(), origin.queue.get(), mode, this_thread().id};
        context.state().graphs.set(capture.handle, capture.graph);
        context.state().captures.set(
            capture.origin,
            std::make_shared<CapturingStream>(CapturingStream{
                std::make_shared<CapturingStream::Capture>(capture), {}, origin.flags == 0, origin.device}));
    });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
    return device_call([&](Context& context) {
        result(graph) = nullptr;
        const StreamInfo origin = context.stream(stream);
        const auto capturing = capture_of(context, origin);
        require(capturing != nullptr, cudaErrorIllegalState);
        CapturingStream::Capture& capture = *capturing->capture;
        require(capture.origin == origin.queue.get(), cudaErrorStreamCaptureUnmatched);
        require(capture.mode == cudaStreamCaptureModeRelaxed || capture.thread == this_thread().id,
                cudaErrorStreamCaptureWrongThread);
        capture.is_over = true;
        context.state().captures.erase_if([](const auto& each) { return each->capture->is_over; });
        const bool is_unjoined = has_loose_ends(*capture.graph, capturing->last);
        if (capture.is_invalid || is_unjoined) context.state().graphs.erase(capture.handle);
        if (capture.is_invalid)
            throw Misuse(cudaErrorStreamCaptureInvalidated, "a call during the capture was not allowed");
        if (is_unjoined)
            throw Misuse(cudaErrorStreamCaptureUnjoined, "the stream does not wait for all the work that was captured");
        *graph = capture.handle;
    });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                                     cudaGraph_t* graph, const cudaGraphNode_t** dependencies,
                                     const cudaGraphEdgeData** edges, size_t* count) {
    return device_call([&](Context& context) {
        const StreamInfo asked = context.stream(stream);
        for (const auto& [queue, each] : context.state().captures.all())
            require(!asked.is_legacy || !each->blocks_legacy_stream_of(asked.device), cudaErrorStreamCaptureImplicit);
        const auto capturing = context.state().captures.find(asked.queue.get()).value_or(nullptr);
        result(status) = cudaStreamCaptureStatusNone;
        if (!capturing) return;
        *status = capturing->capture->is_invalid ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
        if (id != nullptr) *id = address_of(capturing->capture->handle);
        if (graph != nullptr) *graph = capturing->capture->handle;
        if (dependencies != nullptr) *dependencies = capturing->last.data();
        if (edges != nullptr) *edges = nullptr;
        if (count != nullptr) *count = capturing->last.size();
    });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
    return cudaStreamGetCaptureInfo(stream, status);
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
    return host_call([&](Context&) { std::swap(result(mode), this_thread().capture_mode); });
}
