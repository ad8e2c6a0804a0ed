#include "backend/compare/captured_launch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/failure.hpp"
#include "support/text.hpp"

namespace simt::backend {
namespace {

constexpr std::pair<DeviceError, std::string_view> kErrorNames[] = {
    {DeviceError::None, ""},
    {DeviceError::IllegalAddress, "illegal-address"},
    {DeviceError::MisalignedAddress, "misaligned-address"},
    {DeviceError::InvalidAddressSpace, "invalid-address-space"},
    {DeviceError::IllegalInstruction, "illegal-instruction"},
    {DeviceError::StackOverflow, "hardware-stack-error"},
    {DeviceError::InvalidPc, "invalid-pc"},
    {DeviceError::Assert, "assert"},
    {DeviceError::Trap, "trap"},
    {DeviceError::Deadlock, "deadlock"},
};

/// Calls `visit(attribute, field, least, most)` for each field of a description that is one of CUDA's attributes.
template <class Visit>
void for_each_field(device::Description& device, u32& threads_per_sm, Visit visit) {
    constexpr s32 kAny = INT32_MAX;
    constexpr s32 kMaxThreads = 1024;
    constexpr s32 kMaxShared = 1 << 22;
    visit("ComputeCapabilityMajor", device.compute_major, 1, 99);
    visit("ComputeCapabilityMinor", device.compute_minor, 0, 9);
    visit("MultiProcessorCount", device.sm_count, 1, 4096);
    visit("ClockRate", device.clock_khz, 1, kAny);
    visit("TotalConstantMemory", device.constant_memory_bytes, 1, kAny);
    visit("MaxBlocksPerMultiprocessor", device.sm.blocks, 1, 1024);
    visit("MaxThreadsPerMultiProcessor", threads_per_sm, kMaxThreads, 1 << 16);
    visit("MaxRegistersPerMultiprocessor", device.sm.registers, 1 << 16, 1 << 24);
    visit("MaxSharedMemoryPerMultiprocessor", device.sm.shared_bytes, 1, kMaxShared);
    visit("MaxThreadsPerBlock", device.max_threads_per_block, 1, kMaxThreads);
    visit("MaxBlockDimX", device.max_block.x, 1, kMaxThreads);
    visit("MaxBlockDimY", device.max_block.y, 1, kMaxThreads);
    visit("MaxBlockDimZ", device.max_block.z, 1, kMaxThreads);
    visit("MaxGridDimX", device.max_grid.x, 1, kAny);
    visit("MaxGridDimY", device.max_grid.y, 1, 1 << 16);
    visit("MaxGridDimZ", device.max_grid.z, 1, 1 << 16);
    visit("MaxRegistersPerBlock", device.max_registers_per_block, 1, kAny);
    visit("MaxSharedMemoryPerBlock", device.shared_bytes_per_block, 1, kMaxShared);
    visit("MaxSharedMemoryPerBlockOptin", device.shared_bytes_per_block_opt_in, 1, kMaxShared);
    visit("ReservedSharedMemoryPerBlock", device.reserved_shared_bytes_per_block, 0, kMaxShared);
}

/// The built-in device whose id is one of the words in the GPU's name, if there is one.
std::optional<std::string> built_in_id(std::string name) {
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return c == '-' ? ' ' : std::tolower(c); });
    const std::vector<std::string_view> words = split(name, ' ');
    for (const std::string& id : device::built_in_ids()) {
        if (std::ranges::count(words, id) > 0) return id;
    }
    return std::nullopt;
}

}  // namespace

device::Description describe_gpu(const GpuInfo& gpu) {
    // The driver does not report how registers and shared memory are rounded up. That has not changed since Ampere, so
    // a built-in device supplies it.
    const std::optional<std::string> id = built_in_id(gpu.name);
    device::Description device = device::load(id.value_or("h100"));
    device.id = id.value_or(gpu.name);
    device.name = gpu.name;
    device.source = "The CUDA driver.";
    device.global_memory_bytes = gpu.memory_bytes;
    u32 threads_per_sm = 0;
    for_each_field(device, threads_per_sm, [&](const char* attribute, u32& field, s32 least, s32 most) {
        const auto found = gpu.attributes.find(attribute);
        if (found == gpu.attributes.end() || found->second < least || found->second > most) {
            throw Failure(Failure::Kind::Unsupported,
                          fmt::format("the GPU's {} is not from {} to {}", attribute, least, most));
        }
        field = static_cast<u32>(found->second);
    });
    device.sm.warps = threads_per_sm / kWarpSize;
    for (const auto& [attribute, value] : gpu.attributes) device.attributes[attribute] = value;
    return device;
}

GpuInfo without_identifying_attributes(GpuInfo gpu) {
    std::map<std::string, s32> kept;
    device::Description unused;
    for_each_field(unused, unused.sm.warps,
                   [&](const char* attribute, u32&, s32, s32) { kept.insert(gpu.attributes.extract(attribute)); });
    gpu.attributes = std::move(kept);
    return gpu;
}

std::string_view error_name(DeviceError error) {
    const auto* const row = std::ranges::find(kErrorNames, error, [](const auto& known) { return known.first; });
    return row != std::end(kErrorNames) ? row->second : "failure";
}

std::optional<DeviceError> error_named(std::string_view name) {
    const auto* const row = std::ranges::find(kErrorNames, name, [](const auto& known) { return known.second; });
    return row != std::end(kErrorNames) ? std::optional(row->first) : std::nullopt;
}

}  // namespace simt::backend
