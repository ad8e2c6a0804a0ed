#include "backend/gpu/launches.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backend/gpu/gpu_module.hpp"
#include "support/failure.hpp"

namespace simt::backend::cuda {
namespace {

const GpuKernel& kernel_of(const Launch& launch) { return static_cast<const GpuKernel&>(*launch.kernel); }

void finish(const Launch& launch, LaunchOutcome outcome) {
    if (!outcome.skipped && std::ranges::none_of(outcome.findings, &Finding::ended_launch)) {
        if (auto finding = gpu_finding(outcome.error, launch.name)) outcome.findings.push_back(*std::move(finding));
    }
    if (launch.on_finish) launch.on_finish(std::move(outcome));
}

}  // namespace

Launches::Launches(Gpu& gpu, GpuMemory& memory, Completions& completions, const GpuFacts& facts,
                   const GpuOptions& options)
    : gpu_(gpu),
      memory_(memory),
      completions_(completions),
      facts_(std::make_shared<GpuFacts>(essentials_of(facts))),
      comparer_(options.simulator) {
    if (!options.recording_folder.empty()) writer_.emplace(options.recording_folder);
}

bool Launches::start(CUstream stream, Launch& launch) {
    const GpuKernel& kernel = kernel_of(launch);
    std::vector<void*> arguments;
    for (const Parameter& parameter : kernel.described.parameters)
        arguments.push_back(launch.parameters.data() + parameter.offset);
    std::vector<CUlaunchAttribute> attributes;
    if (launch.is_cooperative)
        attributes.push_back({.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value = {.cooperative = 1}});
    if (const Dim3 size = launch.cluster; size.volume() > 1)
        attributes.push_back(
            {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, .value = {.clusterDim = {size.x, size.y, size.z}}});
    const CUlaunchConfig config{launch.grid.x,
                                launch.grid.y,
                                launch.grid.z,
                                launch.block.x,
                                launch.block.y,
                                launch.block.z,
                                launch.dynamic_shared_bytes,
                                stream,
                                attributes.data(),
                                static_cast<unsigned>(attributes.size())};
    const CUresult result = gpu_->cuLaunchKernelEx(&config, kernel.function, arguments.data(), nullptr);
    if (result == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES) {
        throw Failure(Failure::Kind::Unsupported,
                      fmt::format("the GPU has too few registers for kernel {}: a block has {} threads of {} each\n  "
                                  "use smaller blocks, or __launch_bounds__",
                                  launch.name, launch.block.volume(), kernel.described.registers_per_thread));
    }
    if (kernel.uses_device_heap) has_device_heap_ = true;
    if (result == CUDA_SUCCESS) return true;
    if (!gpu_.is_lost(result) || gpu_.sticky_error() == DeviceError::None)
        gpu_->require(result, "launch " + launch.name);
    completions_.collect();
    finish(launch, {.error = gpu_.sticky_error(), .skipped = true});
    return false;
}

void Launches::queue(CUstream stream, Launch launch) {
    if (!start(stream, launch)) return;
    completions_.after_launch(stream, [queued = std::move(launch)](DeviceError error, bool skipped) {
        finish(queued, {.error = error, .skipped = skipped});
    });
}

bool Launches::come_to_rest() {
    if (!completions_.wait(kPatience)) return false;
    gpu_.check(gpu_->cuCtxSynchronize(), "wait for the GPU");
    return true;
}

void Launches::capture(CUstream stream, Launch launch) {
    CapturedLaunch captured{facts_,
                            kernel_of(launch).module,
                            kernel_of(launch).symbol,
                            launch.name,
                            launch.grid,
                            launch.block,
                            launch.dynamic_shared_bytes,
                            launch.parameters,
                            launch.hidden_parameters};
    if (launch.is_cooperative || launch.cluster.volume() > 1) {
        captured.obstacle = "simt does not compare cooperative launches, or those with clusters";
    } else if (come_to_rest()) {
        captured.memory = memory_.capture();
    } else {
        captured.obstacle = "earlier work was still running on the GPU, so the memory that it started from is unknown";
    }
    if (!start(stream, launch)) return;
    captured.has_device_heap = has_device_heap_;

    if (captured.obstacle.empty()) {
        completions_.after_other_work(stream);
        if (come_to_rest()) {
            captured.error = gpu_.sticky_error();
            if (captured.error == DeviceError::None) memory_.capture_results(captured.memory);
            return finish(launch, examine(launch, captured));
        }
        captured.memory.clear();
        captured.obstacle =
            fmt::format("it had not finished on the GPU after {} s; it may wait for the host or for another kernel",
                        kPatience.count());
    }
    LaunchOutcome outcome = examine(launch, captured);
    completions_.after_launch(stream, [queued = std::move(launch), outcome](DeviceError error, bool skipped) mutable {
        outcome.error = error;
        outcome.skipped = skipped;
        finish(queued, std::move(outcome));
    });
}

LaunchOutcome Launches::examine(const Launch& launch, const CapturedLaunch& captured) {
    LaunchOutcome outcome{.error = captured.error};
    try {
        if (launch.record) writer_->add(captured);
        if (launch.compare) {
            Comparer::Result result = comparer_.compare(captured, *launch.compare);
            outcome.findings = std::move(result.findings);
            outcome.comparison = std::make_shared<const Comparison>(std::move(result.comparison));
        }
    } catch (const Failure& failure) {
        outcome.failure = failure.what();
    }
    return outcome;
}

}  // namespace simt::backend::cuda
