// Host code that touches device memory. The host has no access to those addresses, so each touch is a SIGSEGV.
#pragma once

#include "runtime/call_site.hpp"
#include "runtime/context.hpp"

namespace simt::runtime {

/// Must not allocate, since the crash may be the allocator's.
using FaultFilter = bool (*)(Address address);
/// `is_fatal` says that the program has no handler of its own, and so dies next.
using FaultListener = void (*)(Address address, const CallSite& site, bool is_fatal);

/// Has `listener` hear of each bad access that `filter` takes, on the thread that made it. The signal then takes the
/// course that it would have taken without us. To be called once.
void watch_segmentation_faults(FaultFilter filter, FaultListener listener);

/// Whether `address` is device memory, or managed or pinned memory that has been freed.
bool is_off_limits_to_host(Context& context, Address address);

/// For an address that is off limits.
Finding explain_host_access(Context& context, Address address, const CallSite& site);

}  // namespace simt::runtime
