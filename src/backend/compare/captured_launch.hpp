// All that one launch on a GPU started from and ended with: enough to run it again anywhere.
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

struct GpuFacts {
    std::string name;
    u32 driver_version = 0;  ///< 13000 for CUDA 13.0.
    u64 memory_bytes = 0;
    std::map<std::string, s32> attributes;  ///< By CUDA's names, without `cudaDevAttr`.

    bool operator==(const GpuFacts&) const = default;
};

/// Throws a Failure if an attribute that the simulator needs is missing or out of range.
device::Description describe_gpu(const GpuFacts& gpu);
/// `gpu` with only the attributes that describe_gpu() needs, none of which tells one card from another.
GpuFacts essentials_of(GpuFacts gpu);

struct CapturedModule {
    std::string ptx;
    std::map<std::string, Address> variables;  ///< Where the driver put them, by their names in the PTX.
};

struct CapturedBuffer {
    Address address = 0;
    u64 number = 0;    ///< Counts the program's allocations from 1; 0 for a variable.
    std::string name;  ///< A variable's, as in the PTX.
    std::optional<ElementType> type;
    Bytes before;
    Bytes after;  ///< Empty if the launch ended with an error, which takes a GPU's memory with it.
};

struct CapturedLaunch {
    std::shared_ptr<const GpuFacts> gpu;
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
    std::string obstacle;  ///< If not empty, why its memory could not be captured.
};

/// `illegal-address`; empty for None.
std::string_view error_name(DeviceError error);
std::optional<DeviceError> error_named(std::string_view name);

}  // namespace simt::backend
