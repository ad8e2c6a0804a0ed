#pragma once

#include "backend/compare/comparer.hpp"
#include "backend/gpu/completions.hpp"
#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/gpu_memory.hpp"
#include "backend/recording/writer.hpp"

namespace simt::backend::cuda {

/// How long to wait for a GPU to become idle. A kernel that runs longer would take the simulator hours, or is waiting
/// for the host.
inline constexpr std::chrono::seconds kIdleTimeout{5};

/// Runs Launch commands on a GPU. Both ways of doing so throw a Failure if the driver refuses the launch.
class Launches {
public:
    Launches(Gpu& gpu, GpuMemory& memory, Completions& completions, const GpuInfo& info, const GpuOptions& options);

    void queue(CUstream stream, Command command);
    /// Runs the launch alone and waits for it, to compare or record the memory before and after. No other thread may
    /// give the GPU work meanwhile.
    void capture(CUstream stream, Command command);

private:
    /// False if an earlier launch has left a sticky error. The launch has then been reported as skipped.
    bool start(CUstream stream, Command& command);
    bool wait_until_idle();
    LaunchOutcome compare_and_record(const Launch& launch, const CapturedLaunch& captured);

    Gpu& gpu_;
    GpuMemory& memory_;
    Completions& completions_;
    const std::shared_ptr<const GpuInfo> info_;
    std::atomic<bool> has_device_heap_ = false;
    Comparer comparer_;
    std::optional<recording::PartWriter> writer_;
};

}  // namespace simt::backend::cuda
