#pragma once

#include "backend/gpu/gpu_memory.hpp"
#include "ptx/syntax.hpp"

namespace simt::backend::cuda {

struct GpuKernel final : Kernel {
    const Attributes& attributes() const override { return described; }

    Attributes described;
    CUfunction function = nullptr;
    std::string symbol;
    std::shared_ptr<const CapturedModule> module;
    bool uses_device_heap = false;
};

/// PTX, as the driver has compiled it.
class GpuModule final : public Module {
public:
    /// Adds its variables to `memory`. Throws a Failure if the driver refuses it.
    GpuModule(std::string_view ptx, Gpu& gpu, GpuMemory& memory, const device::Description& device);

    std::shared_ptr<const Kernel> kernel(const std::string& name) override;
    std::optional<MemoryRange> variable(const std::string& name) override;

private:
    void refuse_simulated_library() const;
    void compile(const std::string& ptx, const device::Description& device);
    Kernel::Attributes attributes_of(const ptx::Function& entry, CUfunction function);

    Gpu& gpu_;
    const u32 most_shared_bytes_;
    ptx::Module text_;  ///< Without the functions' bodies.
    CUmodule handle_ = nullptr;
    std::map<std::string, MemoryRange> variables_;
    std::shared_ptr<const CapturedModule> captured_;
};

}  // namespace simt::backend::cuda
