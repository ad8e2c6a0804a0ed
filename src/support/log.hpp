#pragma once

#include <string_view>

/// Diagnostics for people who work on simt, written to stderr when SIMT_LOG is `debug`.
namespace simt::log {

bool enabled();
void debug(std::string_view message);

}  // namespace simt::log
