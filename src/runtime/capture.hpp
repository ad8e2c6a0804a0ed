// Stream capture: while it lasts, a stream's commands become the nodes of a graph instead of running.
#pragma once

#include "runtime/graph.hpp"
#include "runtime/streams.hpp"

namespace simt::runtime {

/// One capture. It begins in its origin stream, and other streams join it by waiting for its events.
struct Capture {
    GraphId graph_id{};
    std::shared_ptr<Graph> graph;
    const backend::Stream* origin = nullptr;
    CaptureMode mode = CaptureMode::Global;
    u64 thread = 0;
    bool is_invalid = false;
    bool has_ended = false;
};

/// The state of one stream in a capture.
struct CapturingStream {
    std::shared_ptr<Capture> capture;
    std::vector<NodeId> dependencies;  ///< The nodes on which the stream's next node will depend.
    backend::StreamKind kind = backend::StreamKind::Blocking;
    u32 device = 0;
};

void begin_capture(Context& context, StreamId stream, CaptureMode mode);
/// Ends the capture in all its streams. Throws a Misuse, and discards the graph, if the capture has failed.
GraphId end_capture(Context& context, StreamId stream);

/// Null unless the stream is being captured. For the legacy stream, this throws a CallError while a stream that it
/// would wait for is being captured.
std::shared_ptr<CapturingStream> peek_capture(Context& context, const Stream& stream);
/// The same, for a call that is about to use the stream. Where it throws, it also invalidates the other capture.
std::shared_ptr<CapturingStream> capture_of(Context& context, const Stream& stream);

void add_captured_node(Context& context, CapturingStream& stream, NodeWork work);
/// Makes the stream's next node depend on what an event has captured. The stream joins that capture if it is in none.
void join_capture(Context& context, const Stream& stream, const CapturingStream& recorded);

// Each of these is for a call that cannot be captured. If a capture forbids the call, they invalidate the capture and
// throw a Misuse.
Stream uncaptured_stream(Context& context, StreamId id);
/// For a call such as cudaMalloc, which the modes of the capture and of this thread may allow.
void require_capture_mode_allows(Context& context);
/// For a call that waits for the whole device, which no capture on that device allows.
void require_no_capture_on_device(Context& context);

}  // namespace simt::runtime
