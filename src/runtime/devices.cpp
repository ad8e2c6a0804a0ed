#include "runtime/devices.hpp"

#include "ir/kernel.hpp"
#include "runtime/capture.hpp"
#include "runtime/context.hpp"

namespace simt::runtime {
namespace {

using backend::Limit;

u64 largest_value(Limit limit) {
    switch (limit) {
        case Limit::StackSize: return ir::kMaxLocalBytes;
        case Limit::L2FetchGranularity: return 128;
        default: return UINT64_MAX;
    }
}

}  // namespace

s64 device_attribute(const Context& context, const std::string& name) {
    const device::Description& device = context.device();
    // The simulator itself uses these, so they are fields of the description instead of rows in its table.
    const std::pair<std::string_view, u32> fields[] = {
        {"ComputeCapabilityMajor", device.compute_major},
        {"ComputeCapabilityMinor", device.compute_minor},
        {"MultiProcessorCount", device.sm_count},
        {"ClockRate", device.clock_khz},
        {"TotalConstantMemory", device.constant_memory_bytes},
        {"WarpSize", kWarpSize},
        {"MaxBlocksPerMultiprocessor", device.sm.blocks},
        {"MaxThreadsPerMultiProcessor", device.sm.warps * kWarpSize},
        {"MaxRegistersPerMultiprocessor", device.sm.registers},
        {"MaxSharedMemoryPerMultiprocessor", device.sm.shared_bytes},
        {"MaxThreadsPerBlock", device.max_threads_per_block},
        {"MaxBlockDimX", device.max_block.x},
        {"MaxBlockDimY", device.max_block.y},
        {"MaxBlockDimZ", device.max_block.z},
        {"MaxGridDimX", device.max_grid.x},
        {"MaxGridDimY", device.max_grid.y},
        {"MaxGridDimZ", device.max_grid.z},
        {"MaxRegistersPerBlock", device.max_registers_per_block},
        {"MaxSharedMemoryPerBlock", device.shared_bytes_per_block},
        {"MaxSharedMemoryPerBlockOptin", device.shared_bytes_per_block_opt_in},
        {"ReservedSharedMemoryPerBlock", device.reserved_shared_bytes_per_block},
    };
    for (const auto& [field, value] : fields) {
        if (field == name) return value;
    }
    const auto found = device.attributes.find(name);
    require(found != device.attributes.end());
    // All simulated devices share one description, but programs tell them apart by their bus.
    return found->second + (name == "PciBusId" ? context.ordinal() : 0);
}

std::array<char, 16> device_uuid(const Context& context) {
    std::array<char, 16> uuid{};
    ("simt " + context.device().id).copy(uuid.data(), uuid.size());
    uuid.back() = static_cast<char>(context.ordinal());
    return uuid;
}

u64 get_limit(Context& context, Limit limit) {
    return context.settings().limits.find(limit).value_or(context.device().limits.at(name_of(limit)));
}

void set_limit(Context& context, Limit limit, u64 value) {
    require(value <= largest_value(limit));
    if (limit == Limit::MallocHeapSize) context.backend().wait(backend::WholeDevice{});  // Queued kernels may use it.
    if (!context.memory().set_limit(limit, value))
        throw Misuse(ErrorCode::InvalidValue, "the limit must be set before a kernel uses what it limits");
    context.settings().limits.set(limit, value);
}

void enable_peer_access(Context& context, const Context& peer) {
    require(&peer != &context, ErrorCode::PeerAccessUnsupported);
    require(context.memory().set_peer_access(peer.ordinal(), true), ErrorCode::PeerAccessAlreadyEnabled);
}

void disable_peer_access(Context& context, const Context& peer) {
    context.backend().wait(backend::WholeDevice{});  // Queued kernels may rely on the access.
    require(context.memory().set_peer_access(peer.ordinal(), false), ErrorCode::PeerAccessNotEnabled);
}

void synchronize_device(Context& context) {
    require_no_capture_on_device(context);
    context.synchronize(backend::WholeDevice{});
}

}  // namespace simt::runtime
