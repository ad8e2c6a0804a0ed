// A device's attributes, limits and peers.
#pragma once

#include <array>

#include "runtime/types.hpp"

namespace simt::runtime {

/// `name` is CUDA's name for the attribute, without `cudaDevAttr`. Throws a CallError if the device has no such one.
s64 device_attribute(const Context& context, const std::string& name);
std::array<char, 16> device_uuid(const Context& context);

u64 get_limit(Context& context, backend::Limit limit);
void set_limit(Context& context, backend::Limit limit, u64 value);

/// Lets the kernels of `context` use the memory of `peer`.
void enable_peer_access(Context& context, const Context& peer);
void disable_peer_access(Context& context, const Context& peer);

void synchronize_device(Context& context);

}  // namespace simt::runtime
