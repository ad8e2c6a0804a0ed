// Finds host code that touches device memory. The host has no access to those addresses, so each touch is a SIGSEGV.
#pragma once

#include "runtime/context.hpp"

namespace simt::runtime {

/// It must not allocate, since the crash may be inside the allocator.
using FaultFilter = bool (*)(Address address);
/// `is_fatal` says that the program has no handler of its own, and so is about to die.
using FaultListener = void (*)(Address address, const HostLine& line, bool is_fatal);

/// Calls `listener` for each bad access that `filter` accepts, on the thread that made it. The signal is then handled
/// as it would have been without simt. Call this only once.
void watch_segmentation_faults(FaultFilter filter, FaultListener listener);

/// Whether `address` is device memory, or managed or pinned memory that has been freed.
bool is_off_limits_to_host(Context& context, Address address);

/// The address must be off limits.
Finding explain_host_access(Context& context, Address address, const HostLine& line);

}  // namespace simt::runtime
