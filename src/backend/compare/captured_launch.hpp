// Everything that one launch on a GPU started from and ended with, which is enough to replay it on the simulator.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "simt/comparison.hpp"

namespace simt::backend {

using Bytes = std::vector<std::byte>;

/// A real GPU, as the driver describes it.
struct GpuInfo {
    std::string name;
    u32 driver_version = 0;  ///< 13000 for CUDA 13.0.
    u64 memory_bytes = 0;
    std::map<std::string, s32> attributes;  ///< By CUDA's names, without `cudaDevAttr`.

    bool operator==(const GpuInfo&) const = default;
};

/// Throws a Failure if an attribute that the simulator needs is missing or out of range.
device::Description describe_gpu(const GpuInfo& gpu);
/// Keeps only the attributes that describe_gpu() needs. None of those identifies the individual card.
GpuInfo without_identifying_attributes(GpuInfo gpu);

struct CapturedModule {
    std::string ptx;
    std::map<std::string, Address> variables;  ///< Where the driver put them, by their names in the PTX.
};

struct CapturedBuffer {
    Address address = 0;
    u64 number = 0;    ///< Counts the program's allocations from 1; 0 for a variable.
    std::string name;  ///< Set only for a variable, as in the PTX.
    std::optional<ElementType> type;
    Bytes before;
    Bytes after;  ///< Empty if the launch ended with an error, after which a GPU's memory cannot be read.
};

struct CapturedLaunch {
    std::shared_ptr<const GpuInfo> gpu;
    std::shared_ptr<const CapturedModule> module;
    std::string symbol;  ///< The kernel's name in the PTX.
    std::string name;    ///< For reports.
    Dim3 grid;
    Dim3 block;
    u32 dynamic_shared_bytes = 0;
    Bytes parameters;
    u32 hidden_parameters = 0;

    std::vector<CapturedBuffer> memory;  ///< In order of address.
    bool has_device_heap = false;        ///< Kernels may have allocated memory that is not in `memory`.
    DeviceError error = DeviceError::None;
    std::string why_not_captured;  ///< Empty if `memory` was captured.
};

/// The error's name in recordings and reports, such as `illegal-address`. Empty for None.
std::string_view error_name(DeviceError error);
std::optional<DeviceError> error_named(std::string_view name);

}  // namespace simt::backend
