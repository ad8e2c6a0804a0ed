#pragma once

#include "report/collect/run_report.hpp"
#include "report/html/sources.hpp"

namespace simt::report::page {

/// Each profiled kernel's longest launch, those that take most time first.
Json describe_profiles(const RunReport& report, Sources& sources, Room& room);

}  // namespace simt::report::page
