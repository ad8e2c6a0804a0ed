// The terminal report of `simt trace`.
#pragma once

#include <string>

#include "report/collect/run_report.hpp"
#include "report/terminal/text.hpp"

namespace simt::report {

/// The timeline of `warp` in each kernel, if one is given; then each kernel's figures and its costliest lines. Kernels
/// without problems come last, with one line each.
std::string render_traces(const RunReport& report, std::optional<WarpId> warp, Style style);

}  // namespace simt::report
