#include "runtime/launcher.hpp"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "device/occupancy.hpp"
#include "runtime/capture.hpp"
#include "runtime/cuda_error.hpp"
#include "runtime/interrupts.hpp"

namespace simt::runtime {
namespace {

std::vector<std::byte> pack_arguments(const LoadedKernel& kernel, void** arguments) {
    const backend::Kernel::Attributes& attributes = kernel.code->attributes();
    std::vector<std::byte> bytes(attributes.parameter_bytes);
    for (std::size_t i = 0; i < attributes.parameters.size(); ++i) {
        if (arguments == nullptr || arguments[i] == nullptr) {
            throw Misuse(cudaErrorInvalidValue, fmt::format("the address of argument {} is null", i + 1), kernel.name);
        }
        std::memcpy(bytes.data() + attributes.parameters[i].offset, arguments[i], attributes.parameters[i].size);
    }
    return bytes;
}

void record(report::Recorder& recorder, report::LaunchRecord launch, const LaunchRequest& request,
            backend::LaunchOutcome& outcome) {
    if (outcome.skipped) return;
    // The program reads the results itself only if it asked for an analysis.
    launch.results = request.analyses.empty() ? std::move(outcome.results) : outcome.results;
    launch.comparison = outcome.comparison;
    recorder.launch(std::move(launch));
    for (Finding& finding : std::exchange(outcome.findings, {})) {
        if (const auto line = request.host_line()) finding.relate(*line, report::kLaunchRole);
        if (recorder.finding(finding)) outcome.findings.push_back(std::move(finding));
    }
    if (!outcome.failure.empty()) recorder.failure(outcome.failure);
}

/// Says what is to be learnt from a launch, the host's or a kernel's, and where that goes.
void observe(Context& context, const std::shared_ptr<const LaunchRequest>& request, backend::Launch& launch,
             bool is_child) {
    report::Recorder& recorder = context.recorder();
    recorder.kernel_queued(launch.name);
    plugins::LaunchPlan plan = context.policy().plan(launch.name, launch.grid, launch.block, request->analyses);
    launch.analyses = std::move(plan.analyses);
    if (plan.shows_progress)
        launch.analyses.on_progress = recorder.progress().follow(launch.name, launch.grid.volume());
    launch.compare = std::move(plan.compare);
    launch.record = plan.record;
    if (const auto seconds = context.policy().settings().time_limit) launch.time_limit.emplace(*seconds);
    note_launch_queued();
    if (request->compare) launch.compare = {*request->compare};
    launch.on_finish = [&context, request, is_child,
                        entry = report::LaunchRecord{recorder.next_launch_order(), launch.name, launch.grid,
                                                     launch.block}](backend::LaunchOutcome outcome) {
        record(context.recorder(), entry, *request, outcome);
        if (note_launch_reported()) {
            context.flush_output();
            end_interrupted();
        }
        is_child ? context.keep_findings(outcome.findings) : request->on_finish(outcome);
    };
    launch.adopt = [&context, request](backend::Launch& child) { observe(context, request, child, true); };
}

void require_room_for_all(const device::Description& device, const LaunchRequest& request) {
    const backend::Kernel& code = *request.kernel.code;
    // An estimate of the registers must not refuse what a GPU would run.
    const device::BlockShape block{
        static_cast<u32>(request.shape.block.volume()), code.assembled_registers().value_or(1),
        code.attributes().static_shared_bytes + static_cast<u32>(request.shape.dynamic_shared_bytes)};
    const u64 most = u64{device::blocks_per_sm(device, block)} * device.sm_count;
    if (request.shape.grid.volume() <= most) return;
    throw Misuse(
        cudaErrorCooperativeLaunchTooLarge,
        fmt::format("a cooperative launch of {} blocks; {} fit on the GPU at once", request.shape.grid.volume(), most),
        request.kernel.name);
}

}  // namespace

Work launch_work(Context& context, LaunchRequest request) {
    const device::KernelLimits limits = request.kernel.limits();
    if (const auto reason = device::launch_refusal(context.device(), limits, request.shape))
        throw Misuse(cudaErrorInvalidValue, *reason, request.kernel.name);
    if (const auto reason = device::cluster_refusal(context.device(), limits, request.shape))
        throw Misuse(cudaErrorInvalidClusterSize, *reason, request.kernel.name);
    if (request.is_cooperative) require_room_for_all(context.device(), request);
    std::vector<std::byte> packed = pack_arguments(request.kernel, request.arguments);
    const Dim3 cluster = request.shape.cluster.value_or(limits.required_cluster.value_or(Dim3{1, 1, 1}));
    return {cudaGraphNodeTypeKernel,
            [&context, cluster, parameters = std::move(packed),
             kept = std::make_shared<const LaunchRequest>(std::move(request))](Context&, backend::Stream& stream) {
                backend::Launch launch{
                    .kernel = kept->kernel.code,
                    .name = kept->kernel.name,
                    .grid = kept->shape.grid,
                    .block = kept->shape.block,
                    .dynamic_shared_bytes = static_cast<u32>(kept->shape.dynamic_shared_bytes),
                    .parameters = parameters,
                    .hidden_parameters = kept->hidden_parameters,
                    .cluster = cluster,
                    .is_cooperative = kept->is_cooperative,
                };
                observe(context, kept, launch, false);
                context.backend().launch(stream, std::move(launch));
            }};
}

}  // namespace simt::runtime
