#pragma once

#include <string>

#include "report/collect/run_report.hpp"

namespace simt::report {

/// The report as one self-contained page (docs/page.md). Reads the source files that the report names, if it can.
std::string to_html(const RunReport& report, const std::string& device_id);

}  // namespace simt::report
