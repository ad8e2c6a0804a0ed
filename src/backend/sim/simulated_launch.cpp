#include "backend/sim/simulated_launch.hpp"

#include <fmt/core.h>

#include <utility>

#include "backend/sim/explain.hpp"
#include "backend/sim/simulated_kernel.hpp"
#include "device/occupancy.hpp"
#include "support/failure.hpp"
#include "support/text.hpp"

namespace simt::backend {
namespace {

constexpr u64 kWorkspaceBytes = 256;

Occupancy occupancy_of(const device::Description& device, const Launch& launch) {
    const device::BlockShape block{static_cast<u32>(launch.block.volume()), launch.kernel->registers(),
                                   launch.kernel->attributes().static_shared_bytes + launch.dynamic_shared_bytes};
    const auto [blocks, limited_by] = device::residency(device, block);
    return {blocks,
            limited_by,
            blocks * device::footprint(device, block).warps,
            device.sm.warps,
            block.registers_per_thread,
            !launch.kernel->assembled_registers(),
            block.shared_bytes};
}

const SimulatedKernel& kernel_of(const Launch& launch) { return static_cast<const SimulatedKernel&>(*launch.kernel); }

}  // namespace

const engine::Launch& SimulatedLaunch::prepare(u64 number, analysis::OriginTable& origins) {
    const SimulatedKernel& kernel = kernel_of(request);
    const bool profiles = request.trace && request.trace->profile;
    launch_ = {
        .program = kernel.program({.counts = request.trace.has_value(), .values = request.check, .timing = profiles}),
        .grid = request.grid,
        .block = request.block,
        .dynamic_shared_bytes = request.dynamic_shared_bytes,
        .parameters = std::move(request.parameters),
        .id = number,
        .one_block_at_a_time = request.check || profiles,
        .cluster = request.cluster};
    if (request.time_limit)
        launch_.deadline = std::chrono::steady_clock::now() +
                           std::chrono::duration_cast<std::chrono::nanoseconds>(*request.time_limit);
    if (request.is_cooperative) {
        const auto workspace = device_.memory.allocate({.size = kWorkspaceBytes,
                                                        .kind = memory::Kind::Variable,
                                                        .name = "the grid's barrier",
                                                        .device = device_.ordinal});
        if (!workspace) throw Failure(Failure::Kind::System, "out of memory for a cooperative launch");
        launch_.workspace = workspace->address;
    }
    if (request.trace)
        launch_.analyses.push_back(
            &tracer_.emplace(kernel.lines(), *request.trace, device_.description.reserved_shared_bytes_per_block));
    if (profiles) {
        launch_.analyses.push_back(&profiler_.emplace(
            launch_, kernel.lines(), kernel.machine_code(device_.description.timing), device_.description,
            occupancy_of(device_.description, request), request.trace->profile_details, device_.clock));
    }
    if (request.check)
        launch_.analyses.push_back(&checker_.emplace(launch_, request.name, kernel.facts(), device_.memory, origins));
    return launch_;
}

Launch SimulatedLaunch::child_of(const engine::ChildLaunch& child) const {
    Launch made{.kernel = kernel_of(request).sibling_at(child.function),
                .grid = child.shape.grid,
                .block = child.shape.block,
                .dynamic_shared_bytes = static_cast<u32>(child.shape.dynamic_shared_bytes),
                .parameters = child.parameters,
                .check = request.check};
    if (!made.kernel)
        throw Failure(Failure::Kind::Unsupported, fmt::format("kernel {} launches {}, which is no kernel of its module",
                                                              request.name, hex(child.function)));
    made.name = kernel_display_name(kernel_of(made).program()->kernel.entry().text->name);
    made.parameters.resize(made.kernel->attributes().parameter_bytes);
    made.cluster = made.kernel->attributes().required_cluster.value_or(made.cluster);
    const device::KernelLimits limits = made.kernel->attributes().limits();
    for (const auto refusal : {device::launch_refusal, device::cluster_refusal}) {
        if (const auto reason = refusal(device_.description, limits, child.shape))
            throw Failure(Failure::Kind::Unsupported,
                          fmt::format("kernel {} cannot launch {}: {}", request.name, made.name, *reason));
    }
    request.adopt(made);
    return made;
}

SimulatedLaunch::Conclusion SimulatedLaunch::conclude(const engine::LaunchResult& result) {
    const Explainer explainer(launch_, request.name, request.hidden_parameters, device_.memory);
    Conclusion conclusion{{.failure = result.failure}};
    auto& [outcome, output, children] = conclusion;
    if (tracer_) outcome.trace = tracer_->finish();
    if (profiler_) {
        outcome.trace->profile = std::make_shared<LaunchProfile>(profiler_->finish());
        device_.clock += outcome.trace->profile->cycles;
    }
    tracer_.reset();
    profiler_.reset();
    if (checker_) outcome.findings = checker_->finish();
    checker_.reset();
    std::ranges::move(explainer.findings(result), std::back_inserter(outcome.findings));
    if (launch_.workspace != 0) device_.memory.release(launch_.workspace);

    for (const engine::BlockOutput& block : result.output) {
        output.out += block.out;
        output.err += block.err;
    }
    if (result.fault) outcome.error = error_of(*result.fault);
    if (result.fault && result.fault->kind == engine::Fault::Kind::Trap)
        output.err += explainer.trap_notice(*result.fault);
    try {
        for (const bool tails : {false, true}) {
            for (const engine::BlockOutput& block : result.output) {
                for (const engine::ChildLaunch& child : block.children) {
                    if (child.is_tail == tails) children.push_back(child_of(child));
                }
            }
        }
    } catch (const std::exception& failure) {
        outcome.failure = failure.what();
    }
    if (!outcome.failure.empty()) outcome.error = DeviceError::SimulatorFailure;
    return conclusion;
}

}  // namespace simt::backend
