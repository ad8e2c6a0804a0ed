// Between the program's pointers and the backend's addresses.
#pragma once

#include <driver_types.h>

#include <bit>

#include "backend/backend.hpp"

namespace simt::runtime {

inline Address address_of(const void* pointer) { return std::bit_cast<Address>(pointer); }

inline void* pointer_at(Address address) { return std::bit_cast<void*>(address); }

inline cudaMemoryType memory_type(const std::optional<backend::MemoryRange>& range) {
    if (!range) return cudaMemoryTypeUnregistered;
    if (range->kind == backend::MemoryKind::Pinned || range->kind == backend::MemoryKind::Registered) {
        return cudaMemoryTypeHost;
    }
    return range->host_visible ? cudaMemoryTypeManaged : cudaMemoryTypeDevice;
}

/// The function that gives such memory back.
inline std::string_view releaser_of(backend::MemoryKind kind) {
    switch (kind) {
        case backend::MemoryKind::Device:
        case backend::MemoryKind::Managed: return "cudaFree";
        case backend::MemoryKind::Pinned: return "cudaFreeHost";
        case backend::MemoryKind::Registered: return "cudaHostUnregister";
        case backend::MemoryKind::Variable: break;
    }
    return "";
}

/// How many bytes `range` has from `address`, which lies in it, to its end.
inline u64 bytes_left(const backend::MemoryRange& range, Address address) {
    return range.size - (address - range.address);
}

}  // namespace simt::runtime
