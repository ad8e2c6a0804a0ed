#pragma once

#include "report/collect/run_report.hpp"
#include "report/terminal/text.hpp"

namespace simt::report {

/// A note that library calls ran on the CPU, with one line for each library. Empty if there were none.
std::string render_library_calls(const RunReport& report, Style style);

}  // namespace simt::report
