// The terminal report of `simt profile`.
#pragma once

#include "report/collect/run_report.hpp"
#include "report/terminal/text.hpp"

namespace simt::report {

/// Describes each kernel's longest launch. The kernels with the most total time come first.
std::string render_profiles(const RunReport& report, Style style);

}  // namespace simt::report
