// The terminal report of `simt compare`.
#pragma once

#include "report/collect/run_report.hpp"
#include "report/terminal/text.hpp"

namespace simt::report {

/// Describes each kernel's worst launch, unless it was identical, and then counts the launches with each verdict.
std::string render_comparisons(const RunReport& report, Style style);

}  // namespace simt::report
