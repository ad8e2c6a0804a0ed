#pragma once

#include <functional>

#include "runtime/context.hpp"
#include "runtime/program.hpp"

namespace simt::runtime {

struct LaunchRequest {
    LoadedKernel kernel;
    device::LaunchShape shape;
    void** arguments = nullptr;  ///< The address of each.
    u32 hidden_parameters = 0;
    // The C++ API can ask for these under any verb.
    std::vector<std::string_view> analyses;  ///< Names of plug-ins.
    std::optional<Tolerance> compare;
    /// The line that launches, asked for only if there is a finding.
    std::function<std::optional<SourceLocation>()> host_line;
    /// Gets the outcome, on one of the backend's threads, after the recorder and without suppressed findings.
    std::function<void(const backend::LaunchOutcome&)> on_finish;
    bool is_cooperative = false;
};

/// Copies the arguments. Throws a Misuse that says why the device refuses the launch.
Work launch_work(Context& context, LaunchRequest request);

}  // namespace simt::runtime
