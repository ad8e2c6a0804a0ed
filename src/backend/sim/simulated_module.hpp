#pragma once

#include <map>
#include <mutex>

#include "backend/sim/simulated_kernel.hpp"
#include "engine/launch.hpp"
#include "ir/module.hpp"

namespace simt::backend {

MemoryRange range_of(const memory::Allocation& allocation);

/// Lowers each kernel when it is first asked for, so that what an unused kernel holds costs nothing.
class SimulatedModule final : public Module, public std::enable_shared_from_this<SimulatedModule> {
public:
    /// `number` tells apart the function addresses of a device's modules.
    SimulatedModule(std::string_view ptx, engine::Device& device, isa::VectorUnit unit, u64 number,
                    const ManagedHomes& homes);
    SimulatedModule(ptx::Module text, const ir::Module::Placement& placement, isa::VectorUnit unit);

    std::shared_ptr<const Kernel> kernel(const std::string& name) override;
    std::optional<MemoryRange> variable(const std::string& name) override;

private:
    std::shared_ptr<const Kernel> kernel_at(Address address);

    std::shared_ptr<const ir::Module> module_;
    const isa::VectorUnit unit_;
    std::shared_ptr<const std::string> ptx_;  ///< For the assembler; null if that is not to be asked.
    u32 architecture_ = 0;
    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<const Kernel>> kernels_;
};

}  // namespace simt::backend
