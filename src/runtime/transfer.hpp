// Copies and fills: what they may touch, and when the caller waits for them.
#pragma once

#include "runtime/context.hpp"

namespace simt::runtime {

/// CUDA's two forms of a call. Either may wait or not, depending on the kinds of memory.
enum class Form { Plain, Async };

struct Copy {
    backend::Pitched to;
    backend::Pitched from;
    backend::Extent extent;
    cudaMemcpyKind kind = cudaMemcpyDefault;
};

inline bool is_empty(const backend::Extent& extent) {
    return extent.width == 0 || extent.rows == 0 || extent.slices == 0;
}

// Each throws a Misuse for a bad pointer, size or direction. An empty one succeeds whatever else is wrong.
void copy(Context& context, const Copy& request, Form form, cudaStream_t stream = nullptr);
void fill(Context& context, backend::Pitched to, int value, backend::Extent extent, Form form,
          cudaStream_t stream = nullptr);

// The same for a graph. The host's memory is read when the work runs.
Work copy_work(Context& context, const Copy& request);
/// With the low `value_bytes` of `value`.
Work fill_work(Context& context, backend::Pitched to, u32 value, u32 value_bytes, backend::Extent extent);

enum class Access { Read, Write };

/// Whether the process may use these bytes of its own memory.
bool host_can_access(Address address, u64 bytes, Access access);

/// "0x7f00 is not device memory", or whatever `complaint` says, followed by where the address does lie.
std::string bad_pointer_reason(Context& context, Address address, std::string_view complaint);

}  // namespace simt::runtime
