#pragma once

#include <map>
#include <mutex>

#include "analysis/check/kernel_facts.hpp"
#include "assembler/machine_code.hpp"
#include "backend/backend.hpp"

namespace simt::backend {

/// A lowered kernel. What only analyses need is made when one first asks.
class SimulatedKernel final : public Kernel {
public:
    using AskAssembler = std::function<std::optional<u32>()>;
    using FindSibling = std::function<std::shared_ptr<const Kernel>(Address)>;

    SimulatedKernel(std::shared_ptr<const engine::Program> program, isa::VectorUnit unit, AskAssembler ask_assembler,
                    FindSibling find_sibling);

    /// The kernel of its module that has that address, or null. Throws as Module::kernel() does.
    const FindSibling sibling_at;

    const Attributes& attributes() const override { return attributes_; }
    std::optional<u32> assembled_registers() const override;
    std::shared_ptr<const engine::Program> program(engine::Events events = {}) const;
    const analysis::LineTable& lines() const;
    const analysis::KernelFacts& facts() const;
    /// A kernel is only ever asked this for its own device.
    const timing::MachineCode& machine_code(const device::Timing& timing) const;

private:
    const std::shared_ptr<const engine::Program> program_;
    const isa::VectorUnit unit_;
    Attributes attributes_;

    mutable std::mutex mutex_;
    mutable std::map<engine::Events, std::shared_ptr<const engine::Program>> observed_;
    mutable std::optional<analysis::LineTable> lines_;
    mutable std::optional<analysis::KernelFacts> facts_;
    mutable std::optional<timing::MachineCode> machine_code_;
    mutable AskAssembler ask_assembler_;  ///< Empty once asked.
    mutable std::optional<u32> assembled_registers_;
};

}  // namespace simt::backend
