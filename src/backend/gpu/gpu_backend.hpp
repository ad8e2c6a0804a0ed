// The backend that runs on a real GPU, through the CUDA driver.
#pragma once

#include "backend/compare/captured_launch.hpp"
#include "backend/sim/simulator.hpp"

namespace simt::backend {

struct GpuOptions {
    SimulatorOptions simulator;    ///< For launches that are compared.
    std::string recording_folder;  ///< Where the parts of a recording go.
};

// Each throws a Failure that tells a build without the backend, no driver and no GPU apart.

/// The GPUs that the driver shows: at least one.
std::vector<GpuFacts> find_gpus();
/// On the first of them.
std::unique_ptr<Backend> make_gpu_backend(const GpuOptions& options);

}  // namespace simt::backend
