#pragma once

#include <mutex>
#include <shared_mutex>

#include "backend/gpu/driver.hpp"
#include "backend/gpu/gpu_virtual_memory.hpp"
#include "memory/address_space.hpp"

namespace simt::backend::cuda {

/// A real GPU's memory, with a table of what the program has allocated in it.
class GpuMemory final : public DeviceMemory {
public:
    /// Allocating and freeing take `capture_mutex` in shared mode, so that they wait while a launch is being captured.
    GpuMemory(Gpu& gpu, std::shared_mutex& capture_mutex) : gpu_(gpu), capture_mutex_(capture_mutex) {}

    std::optional<Address> allocate(MemoryKind kind, u64 size, const void* stored_at, HostLine made_at) override;
    bool register_host(void* memory, u64 size) override;
    bool release(Address address, HostLine freed_at) override;
    u64 free_bytes() const override;
    VirtualMemory& virtual_memory() override { return virtual_memory_; }
    void declare_elements(Address address, ElementType type) override;
    u64 create_texture(const device::Texture& texture) override;
    bool set_limit(Limit limit, u64 value) override;
    bool is_device_address(Address address) const override;

    void add_variable(const std::string& name, const MemoryRange& range);
    void forget_variable(Address address);
    /// Empties the table, after the context and its memory have been destroyed.
    void forget_all();

    void copy(CUstream stream, const Copy& copy);
    void fill(CUstream stream, const Fill& fill);

    // The GPU must be idle for these two.
    /// Every live allocation and variable, with its contents in `before`.
    std::vector<CapturedBuffer> capture();
    /// Reads the same buffers again, into `after`.
    void capture_results(std::vector<CapturedBuffer>& buffers);

private:
    const memory::AddressSpace& table() const override { return table_; }
    Bytes read(Address address, u64 size);
    void copy_rows(CUstream stream, Pitched to, Pitched from, Extent extent);
    CUresult fill_rows(CUstream stream, Address address, const Fill& fill);

    Gpu& gpu_;
    std::shared_mutex& capture_mutex_;
    memory::AddressSpace table_{UINT64_MAX};
    GpuVirtualMemory virtual_memory_{gpu_, table_, capture_mutex_};
    std::mutex types_mutex_;
    std::map<Address, ElementType> types_;
};

}  // namespace simt::backend::cuda
