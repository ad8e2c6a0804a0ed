#include "runtime/launcher.hpp"

#include <cstring>
#include <utility>

#include "runtime/cuda_error.hpp"
#include "support/text.hpp"

namespace simt::runtime {
namespace {

std::vector<std::byte> pack_arguments(const LoadedKernel& kernel, void** arguments) {
    const backend::Kernel::Attributes& attributes = kernel.code->attributes();
    std::vector<std::byte> bytes(attributes.parameter_bytes);
    for (std::size_t i = 0; i < attributes.parameters.size(); ++i) {
        if (arguments == nullptr || arguments[i] == nullptr) {
            throw Misuse(cudaErrorInvalidValue, concat("the address of argument ", i + 1, " is null"), kernel.name);
        }
        std::memcpy(bytes.data() + attributes.parameters[i].offset, arguments[i], attributes.parameters[i].size);
    }
    return bytes;
}

void record(report::Recorder& recorder, u64 order, const LaunchRequest& request, backend::LaunchOutcome& outcome) {
    if (outcome.skipped) return;
    recorder.launch({order, request.kernel.name, request.shape.grid, request.shape.block, nullptr, outcome.comparison},
                    outcome.trace ? &*outcome.trace : nullptr);
    for (Finding& finding : std::exchange(outcome.findings, {})) {
        if (const auto line = request.host_line()) finding.relate(*line, report::kLaunchRole);
        if (recorder.finding(finding)) outcome.findings.push_back(std::move(finding));
    }
    if (!outcome.failure.empty()) recorder.failure(outcome.failure);
}

}  // namespace

void launch(Context& context, LaunchRequest request) {
    if (const auto reason = device::launch_refusal(context.device(), request.kernel.limits(), request.shape)) {
        throw Misuse(cudaErrorInvalidValue, *reason, request.kernel.name);
    }
    const auto queue = context.stream(request.stream).queue;
    backend::Launch launch{
        .kernel = request.kernel.code,
        .name = request.kernel.name,
        .grid = request.shape.grid,
        .block = request.shape.block,
        .dynamic_shared_bytes = static_cast<u32>(request.shape.dynamic_shared_bytes),
        .parameters = pack_arguments(request.kernel, request.arguments),
        .hidden_parameters = request.hidden_parameters,
        .check = request.check,
    };
    report::Recorder& recorder = context.recorder();
    launch.trace = recorder.trace_request(launch.name, launch.grid, launch.block);
    if (request.trace && !launch.trace) launch.trace.emplace();
    if (report::needs_gpu(recorder.mode()) && recorder.selects(launch.name)) {
        launch.record = recorder.mode() == report::Mode::Record;
        if (!launch.record) launch.compare = recorder.settings().compare;
    }
    if (request.compare) launch.compare = {*request.compare};
    launch.on_finish = [&recorder, order = recorder.next_launch_order(),
                        queued = std::move(request)](backend::LaunchOutcome outcome) {
        record(recorder, order, queued, outcome);
        queued.on_finish(outcome);
    };
    context.backend().launch(*queue, std::move(launch));
}

}  // namespace simt::runtime
