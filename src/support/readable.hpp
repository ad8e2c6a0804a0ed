// Asks the kernel whether memory can be read, for pointers that come from the program with no size.
#pragma once

#include "support/types.hpp"

namespace simt {

/// How many of the `limit` bytes at `start` come before the first page that cannot be read. Where a sandbox forbids the
/// question, any pointer but null is trusted.
u64 readable_bytes(const void* start, u64 limit);

}  // namespace simt
