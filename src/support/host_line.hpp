#pragma once

#include <functional>
#include <optional>

#include "simt/values.hpp"

namespace simt {

/// Finds the line of host code that made a call. That is slow, so it is only asked for a message. May be empty.
using HostLine = std::function<std::optional<SourceLocation>()>;

inline std::optional<SourceLocation> resolve(const HostLine& line) { return line ? line() : std::nullopt; }

}  // namespace simt
