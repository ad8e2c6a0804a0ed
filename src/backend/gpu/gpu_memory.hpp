#pragma once

#include <mutex>

#include "backend/gpu/driver.hpp"
#include "memory/address_space.hpp"

namespace simt::backend::cuda {

/// A GPU's memory, and the table of what the program has of it. The members are those of Backend.
class GpuMemory {
public:
    explicit GpuMemory(Gpu& gpu) : gpu_(gpu) {}

    const memory::AddressSpace& table() const { return table_; }

    std::optional<Address> allocate(MemoryKind kind, u64 size, const void* stored_at, HostLine made_at);
    bool register_host(void* memory, u64 size);
    bool release(Address address, HostLine freed_at);
    void declare_elements(Address address, ElementType type);
    void add_variable(const std::string& name, const MemoryRange& range);
    /// For when the context has gone, and the memory with it.
    void forget_all();

    void copy(CUstream stream, Pitched to, Pitched from, Extent extent);
    void fill(CUstream stream, Pitched to, u8 value, Extent extent);

    // For a GPU at rest:
    /// Every live allocation and variable, with what it holds as `before`.
    std::vector<CapturedBuffer> capture();
    void capture_results(std::vector<CapturedBuffer>& buffers);

private:
    Bytes read(Address address, u64 size);
    void copy_rows(CUstream stream, Pitched to, Pitched from, Extent extent);

    Gpu& gpu_;
    memory::AddressSpace table_{UINT64_MAX};
    std::mutex types_mutex_;
    std::map<Address, ElementType> types_;
};

}  // namespace simt::backend::cuda
