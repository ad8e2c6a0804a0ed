#pragma once

#include "report/collect/run_report.hpp"

namespace simt::report {

/// Each profiled kernel's timeline, in the JSON trace format that Perfetto and Chrome open.
std::string to_perfetto(const RunReport& report);

}  // namespace simt::report
