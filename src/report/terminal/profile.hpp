#pragma once

#include "report/collect/run_report.hpp"
#include "report/terminal/text.hpp"

namespace simt::report {

/// Each kernel's longest launch, the kernels that take most time first.
std::string render_profiles(const RunReport& report, Style style);

}  // namespace simt::report
