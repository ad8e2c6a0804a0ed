#pragma once

#include <functional>
#include <optional>

#include "simt/values.hpp"

namespace simt {

/// Finds the line of host code that made a call. The look-up is slow, so call it only to write a message. The function
/// may be empty.
using HostLine = std::function<std::optional<SourceLocation>()>;

inline std::optional<SourceLocation> resolve(const HostLine& line) { return line ? line() : std::nullopt; }

}  // namespace simt
