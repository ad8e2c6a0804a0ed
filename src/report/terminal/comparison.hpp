#pragma once

#include "report/collect/run_report.hpp"
#include "report/terminal/text.hpp"

namespace simt::report {

/// Each kernel's worst launch unless that was identical, then the count of each verdict.
std::string render_comparisons(const RunReport& report, Style style);

}  // namespace simt::report
