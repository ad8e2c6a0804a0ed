#pragma once

#include <map>
#include <mutex>

#include "backend/sim/simulated_kernel.hpp"
#include "engine/launch.hpp"
#include "ir/module.hpp"

namespace simt::backend {

/// A module on the simulator. Each kernel is lowered when it is first asked for, so unused kernels cost nothing and may
/// hold instructions that are not supported.
class SimulatedModule final : public Module, public std::enable_shared_from_this<SimulatedModule> {
public:
    /// `number` is unique to the module, and gives its functions addresses that no other module's have.
    SimulatedModule(std::string_view ptx, engine::Device& device, isa::VectorUnit unit, u64 number,
                    const ManagedStorage& storage);
    SimulatedModule(ptx::Module text, const ir::Module::Placement& placement, isa::VectorUnit unit);

    std::shared_ptr<const Kernel> kernel(const std::string& name) override;
    std::optional<MemoryRange> variable(const std::string& name) override;

private:
    std::shared_ptr<const Kernel> kernel_at(Address address);

    std::shared_ptr<const ir::Module> module_;
    const isa::VectorUnit unit_;
    std::shared_ptr<const std::string> ptx_;  ///< The text to give ptxas. Null if ptxas is not to be run.
    u32 architecture_ = 0;
    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<const Kernel>> kernels_;
};

}  // namespace simt::backend
