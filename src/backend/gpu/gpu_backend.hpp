// The backend that runs on a real GPU, through the CUDA driver.
#pragma once

#include "backend/compare/captured_launch.hpp"
#include "backend/sim/simulator.hpp"

namespace simt::backend {

struct GpuOptions {
    SimulatorOptions simulator;    ///< How to simulate the launches that are compared.
    std::string recording_folder;  ///< Where this process writes its part of a recording.
};

// Both throw a Failure that says whether the build lacks this backend, or the machine lacks a driver or a GPU.

/// The GPUs that the driver reports. There is at least one.
std::vector<GpuInfo> find_gpus();
/// Makes a backend for the first GPU.
std::unique_ptr<Backend> make_gpu_backend(const GpuOptions& options, Listener& listener);

}  // namespace simt::backend
