// Ranges of memory, as the runtime and the backends describe them to each other.
#pragma once

#include <bit>

#include "support/types.hpp"

namespace simt::backend {

inline Address address_of(const void* pointer) { return std::bit_cast<Address>(pointer); }
inline void* pointer_at(Address address) { return std::bit_cast<void*>(address); }

enum class MemoryKind { Device, Managed, Pinned, Registered, Variable };

/// A live allocation or variable.
struct MemoryRange {
    Address address = 0;
    u64 size = 0;
    MemoryKind kind = MemoryKind::Device;
    bool host_visible = false;  ///< Host code may use the same address.
    u32 device = 0;
    bool is_read_only = false;

    /// The bytes from `inside`, which lies in the range, to its end.
    u64 bytes_from(Address inside) const { return size - (inside - address); }
};

/// The size of a box of memory: `slices` of `rows` of `width` bytes. A linear range has one row and one slice.
struct Extent {
    u64 width = 0;
    u64 rows = 1;
    u64 slices = 1;

    bool empty() const { return width == 0 || rows == 0 || slices == 0; }
};

/// Where a box starts, in device or host memory, and the distances between its rows and between its slices.
struct Pitched {
    Address address = 0;
    u64 row_pitch = 0;
    u64 slice_pitch = 0;
};

}  // namespace simt::backend
