#include "runtime/capture.hpp"

#include <utility>

#include "runtime/cuda_error.hpp"
#include "runtime/thread_state.hpp"

namespace simt::runtime {
namespace {

[[noreturn]] void spoil(const CapturingStream& stream, cudaError_t code, const std::string& reason) {
    stream.capture->is_invalid = true;
    throw Misuse(code, reason + "\nThe capture has failed with it.");
}

}  // namespace

std::shared_ptr<CapturingStream> capture_of(Context& context, const StreamInfo& stream) {
    for (const auto& [queue, capturing] : context.state().captures.all()) {
        if (queue == stream.queue.get()) return capturing;
        if (stream.is_legacy && capturing->blocks_legacy_stream_of(stream.device))
            spoil(*capturing, cudaErrorStreamCaptureImplicit,
                  "the default stream would wait for a stream that is being captured");
    }
    return nullptr;
}

void submit(Context& context, cudaStream_t stream, Work work) {
    const StreamInfo target = context.stream(stream);
    if (const auto capturing = capture_of(context, target)) {
        require(!capturing->capture->is_invalid, cudaErrorStreamCaptureInvalidated);
        capturing->last = {add_node(context, capturing->capture->graph, capturing->last, std::move(work))};
    } else if (work.queue) {
        work.queue(context, *target.queue);
    }
}

std::shared_ptr<backend::Stream> uncaptured(Context& context, cudaStream_t stream) {
    const StreamInfo target = context.stream(stream);
    if (const auto capturing = capture_of(context, target))
        spoil(*capturing, cudaErrorStreamCaptureUnsupported, "its stream is being captured, and this cannot be");
    return target.queue;
}

void require_no_capture(Context& context, bool waits) {
    const ThreadState& thread = this_thread();
    for (const auto& [queue, capturing] : context.state().captures.all()) {
        const CapturingStream::Capture& capture = *capturing->capture;
        const bool forbids =
            capture.thread == thread.id
                ? capture.mode != cudaStreamCaptureModeRelaxed && thread.capture_mode != cudaStreamCaptureModeRelaxed
                : capture.mode == cudaStreamCaptureModeGlobal && thread.capture_mode == cudaStreamCaptureModeGlobal;
        if ((waits && capturing->device == context.ordinal()) || forbids)
            spoil(*capturing, cudaErrorStreamCaptureUnsupported, "it is not allowed while a stream is being captured");
    }
}

cudaGraphNode_t add_node(Context& context, const std::shared_ptr<Graph>& graph, std::vector<cudaGraphNode_t> after,
                         Work work) {
    for (cudaGraphNode_t earlier : after) require(graph->nodes.contains(earlier));
    auto* const handle = static_cast<cudaGraphNode_t>(context.new_handle());
    graph->nodes[handle] = {std::move(work), std::move(after)};
    context.state().graphs_of_nodes.set(handle, graph);
    return handle;
}

}  // namespace simt::runtime
