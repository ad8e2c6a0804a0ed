#pragma once

#include "backend/compare/mirror.hpp"
#include "results/compare_request.hpp"

namespace simt::backend {

/// Runs captured launches on the simulator, and judges the results against the GPU's. Not thread-safe.
class Comparer {
public:
    struct Result {
        Comparison comparison;
        std::vector<Finding> findings;  ///< The simulator's.
    };

    explicit Comparer(SimulatorOptions options) : options_(std::move(options)) {}

    /// Throws a Failure if the PTX is invalid, or the host runs out of memory.
    Result compare(const CapturedLaunch& captured, const CompareRequest& request);

private:
    void run_and_judge(const CapturedLaunch& captured, const CompareRequest& request, Result& result);
    void explain_differences(const CapturedLaunch& captured, const SimulatedKernel& kernel, engine::Launch launch,
                             const CompareRequest& request, Comparison& comparison);

    const SimulatorOptions options_;
    std::shared_ptr<const GpuFacts> gpu_;
    std::optional<Mirror> mirror_;
};

/// For a launch that a bad address ended on a GPU, which cannot say where.
std::optional<Finding> gpu_finding(DeviceError error, const std::string& kernel);

}  // namespace simt::backend
