#pragma once

#include "backend/backend.hpp"
#include "engine/launch.hpp"

namespace simt::backend {

/// Puts the faults of one launch into words, for the person who must fix them.
class Explainer {
public:
    Explainer(const engine::Launch& launch, std::string name, u32 hidden_parameters, const memory::AddressSpace& memory)
        : launch_(launch), name_(std::move(name)), hidden_parameters_(hidden_parameters), memory_(memory) {}

    /// For all faults but a trap or a failed assertion, which are the program's own way of stopping.
    std::vector<Finding> findings(const engine::LaunchResult& result) const;
    /// A line for stderr that says where a kernel trapped.
    std::string trap_notice(const engine::Fault& fault) const;

private:
    const ir::Kernel& kernel() const { return launch_.program->kernel; }
    std::optional<SourceLocation> location(const engine::Backtrace& backtrace) const;
    std::string thread_of(const engine::Fault& fault) const;

    Finding finding(const engine::Fault& fault) const;
    void explain_access(const engine::Fault& fault, Finding& finding) const;
    std::string global_position(const engine::Fault& fault, Finding& finding) const;
    std::string window_position(const engine::Fault& fault) const;
    std::string blame_argument(const engine::Fault& fault) const;
    std::string argument_at(u32 offset) const;
    void explain_deadlock(const engine::Fault& fault, Finding& finding) const;

    const engine::Launch& launch_;
    const std::string name_;
    const u32 hidden_parameters_;
    const memory::AddressSpace& memory_;
};

DeviceError error_of(const engine::Fault& fault);

}  // namespace simt::backend
