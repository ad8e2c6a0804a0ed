#pragma once

#include "backend/compare/comparer.hpp"
#include "backend/gpu/completions.hpp"
#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/gpu_memory.hpp"
#include "backend/recording/writer.hpp"

namespace simt::backend::cuda {

/// How long a GPU may take to come to rest. What runs longer would take the simulator hours, or waits for the host.
inline constexpr std::chrono::seconds kPatience{5};

/// Starts kernels on a GPU. Both ways throw a Failure if the driver refuses the launch.
class Launches {
public:
    Launches(Gpu& gpu, GpuMemory& memory, Completions& completions, const GpuFacts& facts, const GpuOptions& options);

    void queue(CUstream stream, Launch launch);
    /// Runs it alone and waits, to compare or record what it does. No other thread may give the GPU work meanwhile.
    void capture(CUstream stream, Launch launch);

private:
    /// False if an earlier launch has left a sticky error.
    bool start(CUstream stream, Launch& launch);
    bool come_to_rest();
    LaunchOutcome examine(const Launch& launch, const CapturedLaunch& captured);

    Gpu& gpu_;
    GpuMemory& memory_;
    Completions& completions_;
    const std::shared_ptr<const GpuFacts> facts_;
    std::atomic<bool> has_device_heap_ = false;
    Comparer comparer_;
    std::optional<recording::PartWriter> writer_;
};

}  // namespace simt::backend::cuda
