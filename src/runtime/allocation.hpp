// Allocating, registering and freeing memory outside the order of any stream.
#pragma once

#include "runtime/types.hpp"

namespace simt::runtime {

/// Memory as CUDA's pointer attributes and copy rules tell it apart. Registered memory counts as pinned.
enum class MemoryType { Pageable, Pinned, Device, Managed };

MemoryType memory_type(const std::optional<MemoryRange>& range);
/// The name of the function that frees this kind of memory, for messages. Empty for a variable.
std::string_view free_function_for(MemoryKind kind);
/// "0x7f00 is not device memory", or whatever `complaint` says, followed by where the address does lie.
std::string bad_pointer_reason(Context& context, Address address, std::string_view complaint);
/// Whether the process may access these bytes of its own memory.
bool host_can_access(Address address, u64 bytes, backend::Access access);

/// Stores the address in `*pointer`, which is null for 0 bytes and after an error. It takes the program's own variable
/// so that a later message can explain a pointer that was left unset.
void allocate(Context& context, MemoryKind kind, void** pointer, u64 bytes);
/// The same for callers that a stream capture does not forbid. `pool_peers` is set for memory from a pool.
void allocate_despite_capture(Context& context, MemoryKind kind, void** pointer, u64 bytes,
                              const backend::PoolPeers& pool_peers = nullptr);
/// Allocates a box of device memory whose rows are padded, and returns their pitch.
u64 allocate_pitched(Context& context, void** pointer, Extent extent);
/// `flags` have no effect, but pinned_flags() gives them back.
void allocate_pinned(Context& context, void** pointer, u64 bytes, unsigned flags);
void register_host(Context& context, void* pointer, u64 bytes, bool may_be_read_only, unsigned flags);
/// Throws a CallError unless the address is in pinned or registered memory.
unsigned pinned_flags(Context& context, Address address);

/// The live range that starts at `address`. Throws a Misuse unless the function that frees `expected` memory frees it.
MemoryRange range_to_free(Context& context, Address address, MemoryKind expected);
/// Waits for all devices, and then frees or unregisters the memory. Address 0 frees nothing.
void free_memory(Context& context, Address address, MemoryKind expected);
/// Frees the memory without waiting. False if it has been freed already.
bool release(Context& context, const MemoryRange& range, HostLine freed_at);

/// The managed range that holds all these bytes. Throws a CallError if there is none.
MemoryRange managed_range(Context& context, Address address, u64 bytes);

}  // namespace simt::runtime
