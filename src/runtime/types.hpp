// The handles and small values that the runtime and its API fronts pass to each other.
#pragma once

#include <any>
#include <map>

#include "backend/backend.hpp"
#include "runtime/error.hpp"

namespace simt::runtime {

using backend::address_of;
using backend::Command;
using backend::EventId;
using backend::Extent;
using backend::Fill;
using backend::MemoryKind;
using backend::MemoryRange;
using backend::Pitched;
using backend::pointer_at;

// A handle has the size of a pointer, so a front hands it to the program as it is.
/// The two default streams have the values that CUDA gives them.
enum class StreamId : u64 { Legacy = 1, PerThread = 2 };
enum class ArrayId : u64 {};
enum class MipmappedArrayId : u64 {};
enum class PoolId : u64 {};
enum class GraphId : u64 {};
enum class ExecutableId : u64 {};
enum class NodeId : u64 {};
enum class UserObjectId : u64 {};

/// The attributes of a stream or a node that only tune a GPU's performance. A front keeps them here, by its own numbers
/// and in its own types, so that the program can read them back.
using Hints = std::map<int, std::any>;

/// Which threads a stream capture forbids to make calls that are unsafe during it, such as cudaMalloc.
enum class CaptureMode { Global, ThreadLocal, Relaxed };

/// How a program would like an SM's on-chip memory to be split between L1 cache and shared memory.
enum class CachePreference { None, Shared, L1, Equal };

/// One device as the program uses it. See context.hpp.
class Context;

/// The context of this thread's current device. Throws if the settings were bad, inside a host function, and in a child
/// process that was forked after the runtime had started. A thread that has no current context gets the primary one.
Context& current_context();
/// Also throws if there is no such device.
Context& context_of(s64 device);
u32 device_count();

/// The line of user code that is calling the runtime. A plain run reports no such lines, so there it is left unknown to
/// save walking the stack.
HostLine calling_line();

}  // namespace simt::runtime
