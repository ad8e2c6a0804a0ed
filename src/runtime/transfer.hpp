// Copies and fills: which memory they may touch, and when the caller has to wait for them.
#pragma once

#include "runtime/types.hpp"

namespace simt::runtime {

using backend::Copy;
using backend::CopyDirection;

/// The two forms of a call, as in cudaMemcpy and cudaMemcpyAsync. Whether either waits depends on the memory's type.
enum class CallForm { Sync, Async };

// Each throws a Misuse for a bad pointer, size or direction. An empty transfer succeeds whatever else is wrong.
void copy(Context& context, Copy request, CallForm form, StreamId stream);
void fill(Context& context, const Fill& request, CallForm form, StreamId stream);

// The same checks, for a graph node, which may not be empty. Its command reads host memory when it runs, not when it is
// made.
Command copy_command(Context& context, const Copy& request);
Command fill_command(Context& context, const Fill& request);
/// Repeats those checks. Commands that are neither copies nor fills always pass.
void check_transfer(Context& context, const Command& command);

/// The address of `offset` in a `__device__` or `__constant__` variable. Throws a Misuse unless `bytes` fit there.
Address address_in_variable(Context& context, const void* symbol, u64 offset, u64 bytes);

}  // namespace simt::runtime
