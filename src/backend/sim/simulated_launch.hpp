#pragma once

#include "analysis/check/checker.hpp"
#include "analysis/trace/tracer.hpp"
#include "backend/backend.hpp"
#include "timing/profiler.hpp"

namespace simt::backend {

/// A launch as the engine runs it, with the analyses that were asked for.
class SimulatedLaunch {
public:
    SimulatedLaunch(Launch launch, engine::Device& device) : request(std::move(launch)), device_(device) {}

    Launch request;

    /// Throws if the host or the device has too little memory.
    const engine::Launch& prepare(u64 number, analysis::OriginTable& origins);

    struct Conclusion {
        LaunchOutcome outcome;
        DeviceOutput output;
        std::vector<Launch> children;  ///< In the order in which to run them, each with its own before the next.
    };
    Conclusion conclude(const engine::LaunchResult& result);

private:
    Launch child_of(const engine::ChildLaunch& child) const;

    engine::Device& device_;
    engine::Launch launch_;
    std::optional<analysis::Tracer> tracer_;
    std::optional<analysis::Checker> checker_;
    std::optional<timing::Profiler> profiler_;
};

}  // namespace simt::backend
