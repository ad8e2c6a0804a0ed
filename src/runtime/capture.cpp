#include "runtime/capture.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "runtime/context.hpp"
#include "runtime/objects.hpp"
#include "runtime/thread_state.hpp"

namespace simt::runtime {
namespace {

[[noreturn]] void invalidate(const CapturingStream& stream, ErrorCode code, const std::string& reason) {
    stream.capture->is_invalid = true;
    throw Misuse(code, reason + "\nThe capture has failed with it.");
}

/// If `stream` is a legacy stream, a stream under capture for which it would wait. Otherwise null.
std::shared_ptr<CapturingStream> capture_blocking(Context& context, const Stream& stream) {
    if (!stream.is_legacy()) return nullptr;
    for (const auto& [queue, other] : context.objects().captures.all()) {
        if (other->kind == backend::StreamKind::Blocking && other->device == stream.device) return other;
    }
    return nullptr;
}

std::shared_ptr<CapturingStream> own_capture(Context& context, const Stream& stream) {
    return stream.is_legacy() ? nullptr : context.objects().captures.find(stream.queue.get()).value_or(nullptr);
}

std::shared_ptr<CapturingStream> enter(Context& context, const Stream& stream, std::shared_ptr<Capture> capture) {
    auto state = std::make_shared<CapturingStream>(CapturingStream{std::move(capture), {}, stream.kind, stream.device});
    context.objects().captures.set(stream.queue.get(), state);
    return state;
}

/// Whether some node is neither among `last` nor a dependency of another node.
bool has_unjoined_work(const Graph& graph, const std::vector<NodeId>& last) {
    std::set<NodeId> awaited(last.begin(), last.end());
    for (const auto& [id, node] : graph.nodes) awaited.insert(node.after.begin(), node.after.end());
    return awaited.size() < graph.nodes.size();
}

bool mode_forbids_this_thread(const Capture& capture) {
    const ThreadState& thread = this_thread();
    if (capture.thread == thread.id)
        return capture.mode != CaptureMode::Relaxed && thread.capture_mode != CaptureMode::Relaxed;
    return capture.mode == CaptureMode::Global && thread.capture_mode == CaptureMode::Global;
}

void require_allowed(Context& context, bool waits_for_device) {
    for (const auto& [queue, stream] : context.objects().captures.all()) {
        if ((waits_for_device && stream->device == context.ordinal()) || mode_forbids_this_thread(*stream->capture))
            invalidate(*stream, ErrorCode::CaptureUnsupported, "it is not allowed while a stream is being captured");
    }
}

}  // namespace

void begin_capture(Context& context, StreamId stream, CaptureMode mode) {
    const Stream origin = find_stream(context, stream);
    if (origin.is_legacy()) throw Misuse(ErrorCode::CaptureUnsupported, "the default stream cannot be captured");
    require(!capture_of(context, origin), ErrorCode::IllegalState);
    const GraphId id = create_graph(context);
    enter(context, origin,
          std::make_shared<Capture>(Capture{id, find_graph(context, id), origin.queue.get(), mode, this_thread().id}));
}

GraphId end_capture(Context& context, StreamId stream) {
    const Stream origin = find_stream(context, stream);
    const auto capturing = capture_of(context, origin);
    require(capturing != nullptr, ErrorCode::IllegalState);
    Capture& capture = *capturing->capture;
    require(capture.origin == origin.queue.get(), ErrorCode::CaptureUnmatched);
    require(capture.mode == CaptureMode::Relaxed || capture.thread == this_thread().id, ErrorCode::CaptureWrongThread);
    capture.has_ended = true;
    context.objects().captures.erase_if([&](const auto& each) { return each->capture.get() == &capture; });

    const bool is_unjoined = has_unjoined_work(*capture.graph, capturing->dependencies);
    if (capture.is_invalid || is_unjoined) context.objects().graphs.erase(capture.graph_id);
    if (capture.is_invalid) throw Misuse(ErrorCode::CaptureInvalidated, "a call during the capture was not allowed");
    if (is_unjoined)
        throw Misuse(ErrorCode::CaptureUnjoined, "the stream does not wait for all the work that was captured");
    return capture.graph_id;
}

std::shared_ptr<CapturingStream> peek_capture(Context& context, const Stream& stream) {
    require(!capture_blocking(context, stream), ErrorCode::CaptureImplicit);
    return own_capture(context, stream);
}

std::shared_ptr<CapturingStream> capture_of(Context& context, const Stream& stream) {
    if (const auto other = capture_blocking(context, stream))
        invalidate(*other, ErrorCode::CaptureImplicit,
                   "the default stream would wait for a stream that is being captured");
    return own_capture(context, stream);
}

void add_captured_node(Context& context, CapturingStream& stream, NodeWork work) {
    require(!stream.capture->is_invalid, ErrorCode::CaptureInvalidated);
    stream.dependencies = {add_node(context, stream.capture->graph, stream.dependencies, std::move(work))};
}

void join_capture(Context& context, const Stream& stream, const CapturingStream& recorded) {
    require(!stream.is_legacy(), ErrorCode::CaptureImplicit);
    std::shared_ptr<CapturingStream> own = own_capture(context, stream);
    if (!own) own = enter(context, stream, recorded.capture);
    require(own->capture == recorded.capture, ErrorCode::CaptureMerge);
    for (const NodeId node : recorded.dependencies) {
        if (std::ranges::count(own->dependencies, node) == 0) own->dependencies.push_back(node);
    }
}

Stream uncaptured_stream(Context& context, StreamId id) {
    Stream stream = find_stream(context, id);
    if (const auto capturing = capture_of(context, stream))
        invalidate(*capturing, ErrorCode::CaptureUnsupported, "its stream is being captured, and this cannot be");
    return stream;
}

void require_capture_mode_allows(Context& context) { require_allowed(context, false); }

void require_no_capture_on_device(Context& context) { require_allowed(context, true); }

}  // namespace simt::runtime
