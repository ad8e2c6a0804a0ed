#pragma once

#include "backend/gpu/gpu_memory.hpp"
#include "ptx/index.hpp"

namespace simt::backend::cuda {

struct GpuKernel final : Kernel {
    const Attributes& attributes() const override { return known_attributes; }

    Attributes known_attributes;
    CUfunction function = nullptr;
    std::shared_ptr<CUmod_st> driver_module;  ///< Keeps `function` valid.
    std::string symbol;
    std::shared_ptr<const CapturedModule> module;
    bool uses_device_heap = false;
};

/// A module that the driver's JIT compiler has loaded from PTX.
class GpuModule final : public Module {
public:
    /// Adds the module's variables to `memory`. Throws a Failure if the driver refuses the PTX.
    GpuModule(std::shared_ptr<const ptx::Index> code, const std::shared_ptr<Gpu>& gpu, GpuMemory& memory,
              const device::Description& device);

    std::shared_ptr<const Kernel> kernel(const std::string& name) override;
    std::optional<MemoryRange> variable(const std::string& name) override;
    void unload() override;

private:
    void refuse_simulator_only_calls() const;
    CUmodule compile(const device::Description& device);
    Kernel::Attributes attributes_of(const ptx::Function& entry, CUfunction function);

    Gpu& gpu_;
    const u32 max_shared_bytes_;
    GpuMemory& memory_;
    const std::shared_ptr<const ptx::Index> code_;
    std::shared_ptr<CUmod_st> handle_;
    std::map<std::string, MemoryRange> variables_;
    std::shared_ptr<const CapturedModule> captured_;
};

}  // namespace simt::backend::cuda
