// Traces as text.
#pragma once

#include <string>

#include "report/collect/run_report.hpp"
#include "report/terminal/text.hpp"

namespace simt::report {

/// Each kernel's figures and its costliest lines. Kernels with nothing wrong come last, a line each.
std::string render_kernels(const RunReport& report, Style style);

/// The warp's run, a line for each step.
std::string render_timeline(const std::string& kernel, const WarpTimeline& timeline, Style style);

}  // namespace simt::report
