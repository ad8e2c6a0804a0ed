#pragma once

#include <map>
#include <mutex>

#include "analysis/check/kernel_facts.hpp"
#include "backend/backend.hpp"

namespace simt::backend {

/// A lowered kernel. What only analyses need is made when one first asks.
class SimulatedKernel final : public Kernel {
public:
    SimulatedKernel(std::shared_ptr<const engine::Program> program, isa::VectorUnit unit);

    const Attributes& attributes() const override { return attributes_; }
    std::shared_ptr<const engine::Program> program(engine::Events events = {}) const;
    const analysis::LineTable& lines() const;
    const analysis::KernelFacts& facts() const;

private:
    const std::shared_ptr<const engine::Program> program_;
    const isa::VectorUnit unit_;
    Attributes attributes_;

    mutable std::mutex mutex_;
    mutable std::map<engine::Events, std::shared_ptr<const engine::Program>> observed_;
    mutable std::optional<analysis::LineTable> lines_;
    mutable std::optional<analysis::KernelFacts> facts_;
};

}  // namespace simt::backend
