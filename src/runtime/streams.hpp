// Streams, events and host functions.
#pragma once

#include "runtime/types.hpp"

namespace simt::runtime {

/// Priorities are stored and can be read back, but they do not affect the order of work.
inline constexpr int kLeastPriority = 0;
inline constexpr int kGreatestPriority = -5;

struct Stream {
    std::shared_ptr<backend::Stream> queue;
    u32 device = 0;
    backend::StreamKind kind = backend::StreamKind::Blocking;
    int priority = kLeastPriority;

    bool is_legacy() const { return kind == backend::StreamKind::Legacy; }
};

// Every function that takes a handle throws a CallError if it is not a live one. A default stream is that of
// `context`'s device, but any other stream or event may belong to another device.

Stream find_stream(Context& context, StreamId id);
StreamId create_stream(Context& context, backend::StreamKind kind, int priority);
void destroy_stream(Context& context, StreamId id);
/// A number that no other stream of the process has had. Unlike a handle, it tells the default streams apart.
u64 unique_number(Context& context, StreamId id);
int stream_priority(Context& context, StreamId id);
/// A default stream keeps the least priority.
void set_stream_priority(Context& context, StreamId id, int priority);
Hints stream_hints(Context& context, StreamId id);
void set_stream_hints(Context& context, StreamId id, Hints hints);
bool is_idle(Context& context, StreamId id);
void synchronize(Context& context, StreamId id);

/// The one way by which a command reaches a backend. It resolves the command's event, and sets up what is to be
/// observed of a launch. Returns the sync point of a RecordEvent.
std::shared_ptr<backend::SyncPoint> enqueue(Context& context, backend::Stream& queue, Command command);
/// Adds the command to the graph that is being captured from the stream, or enqueues it if there is no capture.
void submit(Context& context, StreamId id, Command command);

Command host_function_command(void (*function)(void*), void* argument);
/// Queues a call that runs exactly once, even after a sticky error. It cannot be captured.
void add_callback(Context& context, StreamId id, void (*function)(void*), void* argument);

EventId create_event(Context& context, bool has_timing);
void destroy_event(Context& context, EventId id);
Command record_command(Context& context, EventId id);
Command wait_command(Context& context, EventId id);

/// What recording or waiting for an event means while the stream is being captured.
enum class InCapture {
    AddEdge,  ///< The event only carries dependencies between the capture's streams.
    AddNode,  ///< The graph records the event, or waits for it, at each launch. CUDA calls such an event external.
};

void record_event(Context& context, EventId id, StreamId stream, InCapture in_capture);
void wait_for_event(Context& context, EventId id, StreamId stream, InCapture in_capture);
bool is_reached(Context& context, EventId id);
void synchronize(Context& context, EventId id);
/// Nothing until both events have been reached.
std::optional<float> elapsed_milliseconds(Context& context, EventId start, EventId end);

}  // namespace simt::runtime
