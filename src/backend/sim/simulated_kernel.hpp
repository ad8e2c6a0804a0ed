#pragma once

#include <map>
#include <mutex>

#include "analysis/line_table.hpp"
#include "analysis/type_cache.hpp"
#include "backend/backend.hpp"

namespace simt::backend {

/// A kernel compiled for the simulator. What only analyses need is computed on first use. Thread-safe.
class SimulatedKernel final : public Kernel {
public:
    using AskAssembler = std::function<std::optional<u32>()>;
    using FindSibling = std::function<std::shared_ptr<const Kernel>(Address)>;

    SimulatedKernel(std::shared_ptr<const engine::Program> program, isa::VectorUnit unit, AskAssembler ask_assembler,
                    FindSibling find_sibling);

    /// Finds the kernel of the same module at a function address, or returns null. Throws as Module::kernel() does.
    const FindSibling sibling_at;

    const Attributes& attributes() const override { return attributes_; }
    std::optional<u32> assembled_registers() const override;
    /// The kernel, instrumented to report `events`.
    std::shared_ptr<const engine::Program> program(engine::Events events = {}) const;
    const analysis::LineTable& lines() const { return cache_.get<analysis::LineTable>(program_->kernel); }
    /// Where analyses keep what they have derived from this kernel.
    analysis::TypeCache& analysis_cache() const { return cache_; }

private:
    const std::shared_ptr<const engine::Program> program_;
    const isa::VectorUnit unit_;
    Attributes attributes_;
    mutable analysis::TypeCache cache_;

    mutable std::mutex mutex_;
    mutable std::map<engine::Events, std::shared_ptr<const engine::Program>> instrumented_;
    mutable AskAssembler ask_assembler_;  ///< Runs ptxas. It is cleared after the first call.
    mutable std::optional<u32> assembled_registers_;
};

}  // namespace simt::backend
