// Stream capture: while it lasts, a stream's commands become the nodes of a graph instead of running.
#pragma once

#include <atomic>
#include <mutex>
#include <set>

#include "runtime/graph.hpp"
#include "runtime/streams.hpp"

namespace simt::runtime {

/// One capture. It begins in its origin stream, and other streams join it by waiting for its events.
struct Capture {
    u64 id = 0;
    GraphId graph_id{};
    std::shared_ptr<Graph> graph;  ///< Null once the capture has ended.
    bool made_graph = true;        ///< Otherwise the program has given it one.
    const backend::Stream* origin = nullptr;
    CaptureMode mode = CaptureMode::Global;
    u64 thread = 0;
    std::atomic<bool> is_invalid = false;
    std::atomic<bool> has_ended = false;

    std::mutex mutex;            ///< Held to add a node, since each of the streams may have a thread of its own.
    std::set<NodeId> must_join;  ///< The nodes that the origin stream has to wait for before the end.
};

/// The state of one stream in a capture.
struct CapturingStream {
    std::shared_ptr<Capture> capture;
    std::vector<NodeId> dependencies;  ///< The nodes on which the stream's next node will depend.
    Stream stream;
};

/// With no `graph`, the capture makes a new one. Otherwise its first nodes depend on `after`.
void begin_capture(Context& context, StreamId stream, CaptureMode mode, std::shared_ptr<Graph> graph = nullptr,
                   const std::vector<NodeId>& after = {});
/// Ends the capture in all its streams. A graph that it made is discarded if the program does not want it, or if the
/// capture has failed, in which case this throws a Misuse.
GraphId end_capture(Context& context, StreamId stream, bool wants_graph);
/// For a stream that is being destroyed. If it is the origin of a capture, that ends too.
void leave_capture(Context& context, const Stream& stream);
/// Ends the captures that have a stream on the device.
void abandon_captures_of_device(Context& context);
bool is_being_captured(Context& context, const Graph& graph);

/// Null unless the stream is being captured. For the legacy stream, this throws a CallError while a stream that it
/// would wait for is being captured.
std::shared_ptr<CapturingStream> peek_capture(Context& context, const Stream& stream);
/// The same, for a call that is about to use the stream. Where it throws, it also invalidates the other capture, and it
/// throws too if the stream's own capture is invalid.
std::shared_ptr<CapturingStream> capture_of(Context& context, const Stream& stream);

void add_captured_node(Context& context, CapturingStream& stream, NodeWork work);
/// Makes the stream's next node depend on what an event has captured. The stream joins that capture if it is in none.
void join_capture(Context& context, const Stream& stream, const CapturingStream& recorded);
/// Makes the stream's next node depend on `nodes`, as well as or instead of what it depends on now.
void update_capture_dependencies(Context& context, StreamId stream, const std::vector<NodeId>& nodes, bool replaces);

/// Makes the capture fail, and throws a Misuse.
[[noreturn]] void invalidate(Capture& capture, ErrorCode code, const std::string& reason);

// Each of these is for a call that cannot be captured. If a capture forbids the call, they invalidate the capture and
// throw a Misuse.
Stream uncaptured_stream(Context& context, StreamId id);
/// For a call such as cudaMalloc, which the modes of the capture and of this thread may allow.
void require_capture_mode_allows(Context& context);
/// For a call such as cudaStreamSynchronize, to which both of those rules apply.
Stream stream_for_unsafe_call(Context& context, StreamId id);
/// For a call that waits for the whole device, which no capture on that device allows.
void require_no_capture_on_device(Context& context);

}  // namespace simt::runtime
