#include "runtime/capture.hpp"

#include <algorithm>
#include <utility>

#include "runtime/context.hpp"
#include "runtime/objects.hpp"
#include "runtime/thread_state.hpp"

namespace simt::runtime {
namespace {

constexpr const char* kLegacyWouldWait = "the default stream would wait for a stream that is being captured";

template <class Predicate>
std::vector<std::shared_ptr<Capture>> captures_where(Context& context, Predicate has_stream) {
    std::vector<std::shared_ptr<Capture>> found;
    for (const auto& [queue, each] : context.objects().captures.all()) {
        if (has_stream(*each)) found.push_back(each->capture);
    }
    return found;
}

void invalidate_all(const std::vector<std::shared_ptr<Capture>>& captures, ErrorCode code, const char* reason) {
    for (const auto& capture : captures) capture->is_invalid = true;
    if (!captures.empty()) invalidate(*captures.front(), code, reason);
}

/// If `stream` is a legacy stream, the captures of the streams for which it would wait.
std::vector<std::shared_ptr<Capture>> captures_blocking(Context& context, const Stream& stream) {
    if (!stream.is_legacy()) return {};
    return captures_where(context, [&](const CapturingStream& other) {
        return other.stream.kind == backend::StreamKind::Blocking && other.stream.device == stream.device;
    });
}

std::shared_ptr<CapturingStream> own_capture(Context& context, const Stream& stream) {
    return stream.is_legacy() ? nullptr : context.objects().captures.find(stream.queue.get()).value_or(nullptr);
}

/// As capture_of(), but the stream's own capture may be invalid.
std::shared_ptr<CapturingStream> use_stream(Context& context, const Stream& stream) {
    invalidate_all(captures_blocking(context, stream), ErrorCode::CaptureImplicit, kLegacyWouldWait);
    return own_capture(context, stream);
}

std::shared_ptr<CapturingStream> enter(Context& context, const Stream& stream, std::shared_ptr<Capture> capture) {
    auto state = std::make_shared<CapturingStream>(CapturingStream{std::move(capture), {}, stream});
    context.objects().captures.set(stream.queue.get(), state);
    return state;
}

void add_dependencies(CapturingStream& stream, const std::vector<NodeId>& nodes) {
    for (const NodeId node : nodes) {
        if (std::ranges::count(stream.dependencies, node) == 0) stream.dependencies.push_back(node);
    }
}

void close(Context& context, Capture& capture, bool keeps_graph) {
    if (capture.has_ended.exchange(true)) return;
    context.objects().captures.erase_if([&](const auto& each) { return each->capture.get() == &capture; });
    // The capture's events outlive it, and must not keep its graph's memory.
    const std::lock_guard lock(capture.mutex);
    const std::shared_ptr<Graph> graph = std::exchange(capture.graph, nullptr);
    if (capture.made_graph && !keeps_graph) destroy_graph(context, graph->id);
}

bool has_unjoined_work(const CapturingStream& origin) {
    return std::ranges::any_of(origin.capture->graph->leaves(), [&](NodeId leaf) {
        return origin.capture->must_join.contains(leaf) && std::ranges::count(origin.dependencies, leaf) == 0;
    });
}

bool mode_forbids_this_thread(const Capture& capture) {
    const ThreadState& thread = this_thread();
    if (capture.thread == thread.id)
        return capture.mode != CaptureMode::Relaxed && thread.capture_mode != CaptureMode::Relaxed;
    return capture.mode == CaptureMode::Global && thread.capture_mode == CaptureMode::Global;
}

void require_allowed(Context& context, bool waits_for_device) {
    const auto forbids = [&](const CapturingStream& each) {
        return (waits_for_device && each.stream.device == context.ordinal()) || mode_forbids_this_thread(*each.capture);
    };
    invalidate_all(captures_where(context, forbids), ErrorCode::CaptureUnsupported,
                   "it is not allowed while a stream is being captured");
}

}  // namespace

void begin_capture(Context& context, StreamId stream, CaptureMode mode, std::shared_ptr<Graph> graph,
                   const std::vector<NodeId>& after) {
    const Stream origin = find_stream(context, stream);
    if (origin.is_legacy()) throw Misuse(ErrorCode::CaptureUnsupported, "the default stream cannot be captured");
    if (own_capture(context, origin)) throw Misuse(ErrorCode::IllegalState, "the stream is being captured already");
    for (const NodeId node : after) graph->node(node);
    const auto capture = std::make_shared<Capture>();
    capture->id = context.objects().new_id<u64>();
    capture->made_graph = graph == nullptr;
    capture->graph = graph ? std::move(graph) : find_graph(context, create_graph(context_of(origin.device)));
    capture->graph_id = capture->graph->id;
    capture->origin = origin.queue.get();
    capture->mode = mode;
    capture->thread = this_thread().id;
    add_dependencies(*enter(context, origin, capture), after);
}

GraphId end_capture(Context& context, StreamId stream, bool wants_graph) {
    const Stream origin = find_stream(context, stream);
    const auto capturing = use_stream(context, origin);
    require(capturing != nullptr, ErrorCode::IllegalState);
    Capture& capture = *capturing->capture;
    if (capture.origin != origin.queue.get())
        invalidate(capture, ErrorCode::CaptureUnmatched, "a capture must end in the stream in which it began");
    const auto fail = [&](ErrorCode code, const char* reason) {
        close(context, capture, /*keeps_graph=*/false);
        throw Misuse(code, reason);
    };
    if (capture.mode != CaptureMode::Relaxed && capture.thread != this_thread().id)
        fail(ErrorCode::CaptureWrongThread, "a capture that is not relaxed must end in the thread in which it began");
    if (capture.is_invalid) fail(ErrorCode::CaptureInvalidated, "a call during the capture was not allowed");
    if (has_unjoined_work(*capturing))
        fail(ErrorCode::CaptureUnjoined, "the stream does not wait for all the work that was captured");
    close(context, capture, wants_graph);
    return capture.graph_id;
}

void leave_capture(Context& context, const Stream& stream) {
    const auto capturing = own_capture(context, stream);
    if (!capturing) return;
    context.objects().captures.erase(stream.queue.get());
    if (capturing->capture->origin == stream.queue.get()) close(context, *capturing->capture, /*keeps_graph=*/false);
}

void abandon_captures_of_device(Context& context) {
    const auto is_on_device = [&](const CapturingStream& each) { return each.stream.device == context.ordinal(); };
    for (const auto& capture : captures_where(context, is_on_device)) close(context, *capture, /*keeps_graph=*/false);
}

bool is_being_captured(Context& context, const Graph& graph) {
    return !captures_where(context, [&](const auto& each) { return each.capture->graph_id == graph.id; }).empty();
}

std::shared_ptr<CapturingStream> peek_capture(Context& context, const Stream& stream) {
    require(captures_blocking(context, stream).empty(), ErrorCode::CaptureImplicit);
    return own_capture(context, stream);
}

std::shared_ptr<CapturingStream> capture_of(Context& context, const Stream& stream) {
    auto capturing = use_stream(context, stream);
    require(!capturing || !capturing->capture->is_invalid, ErrorCode::CaptureInvalidated);
    return capturing;
}

void add_captured_node(Context& context, CapturingStream& stream, NodeWork work) {
    Capture& capture = *stream.capture;
    const std::lock_guard lock(capture.mutex);
    require(capture.graph != nullptr, ErrorCode::CaptureInvalidated);
    stream.dependencies = {add_node(context, capture.graph, stream.dependencies, std::move(work))};
    capture.must_join.insert(stream.dependencies.front());
}

void join_capture(Context& context, const Stream& stream, const CapturingStream& recorded) {
    if (stream.is_legacy()) invalidate(*recorded.capture, ErrorCode::CaptureImplicit, kLegacyWouldWait);
    std::shared_ptr<CapturingStream> own = own_capture(context, stream);
    if (!own) own = enter(context, stream, recorded.capture);
    if (own->capture != recorded.capture) {
        invalidate_all({own->capture, recorded.capture}, ErrorCode::CaptureMerge,
                       "the stream and the event belong to different captures");
    }
    add_dependencies(*own, recorded.dependencies);
}

void update_capture_dependencies(Context& context, StreamId stream, const std::vector<NodeId>& nodes, bool replaces) {
    const auto capturing = capture_of(context, find_stream(context, stream));
    if (!capturing) throw Misuse(ErrorCode::IllegalState, "the stream is not being captured");
    Capture& capture = *capturing->capture;
    const std::lock_guard lock(capture.mutex);
    require(capture.graph != nullptr, ErrorCode::CaptureInvalidated);
    for (const NodeId node : nodes) capture.graph->node(node);
    if (replaces) {
        for (const NodeId dropped : std::exchange(capturing->dependencies, {})) capture.must_join.erase(dropped);
    }
    add_dependencies(*capturing, nodes);
}

void invalidate(Capture& capture, ErrorCode code, const std::string& reason) {
    capture.is_invalid = true;
    throw Misuse(code, reason + "\nThe capture has failed with it.");
}

Stream uncaptured_stream(Context& context, StreamId id) {
    Stream stream = find_stream(context, id);
    if (const auto capturing = use_stream(context, stream))
        invalidate(*capturing->capture, ErrorCode::CaptureUnsupported,
                   "its stream is being captured, and this cannot be");
    return stream;
}

void require_capture_mode_allows(Context& context) { require_allowed(context, false); }

Stream stream_for_unsafe_call(Context& context, StreamId id) {
    Stream stream = uncaptured_stream(context, id);
    require_capture_mode_allows(context);
    return stream;
}

void require_no_capture_on_device(Context& context) { require_allowed(context, true); }

}  // namespace simt::runtime
