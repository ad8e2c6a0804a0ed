#pragma once

#include "report/collect/run_report.hpp"
#include "report/terminal/text.hpp"

namespace simt::report {

/// The terminal report for a plain result type: each kernel, followed by its remarks and their source lines.
std::string render_remarks(const RunReport& report, const ResultType& type, Style style);

}  // namespace simt::report
