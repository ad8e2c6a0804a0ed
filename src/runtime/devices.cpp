#include "runtime/devices.hpp"

#include "device/attributes.hpp"
#include "ir/kernel.hpp"
#include "runtime/capture.hpp"
#include "runtime/context.hpp"

namespace simt::runtime {
namespace {

using backend::Limit;

u64 largest_value(const Context& context, Limit limit) {
    switch (limit) {
        case Limit::StackSize: return ir::kMaxLocalBytes;
        case Limit::L2FetchGranularity: return 128;
        case Limit::PersistingL2CacheSize:
            return static_cast<u64>(device_attribute(context, "MaxPersistingL2CacheSize"));
        default: return INT64_MAX;
    }
}

/// The value that an H100 takes when it is asked for `value`.
u64 rounded(Limit limit, u64 value) {
    switch (limit) {
        case Limit::StackSize: return align_up<u64>(value, 16);
        case Limit::PrintfFifoSize: return std::max<u64>(align_up<u64>(value, 256), 512 << 10);
        case Limit::MallocHeapSize: return std::max<u64>(align_up<u64>(value, 64 << 10), 4 << 20);
        default: return value;
    }
}

}  // namespace

s64 device_attribute(const Context& context, const std::string& name) {
    const std::optional<s64> value = device::attribute(context.device(), context.ordinal(), name);
    require(value.has_value());
    return *value;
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
    require_capture_mode_allows(context);
    require(value <= largest_value(context, limit));
    value = rounded(limit, value);
    context.backend().wait(backend::WholeDevice{});  // Queued kernels may use what it limits.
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
