#pragma once

#include "report/page/sources.hpp"
#include "report/run_report.hpp"

namespace simt::report::page {

/// Each profiled kernel's longest launch, those that take most time first.
Json describe_profiles(const RunReport& report, Sources& sources, Room& room);

}  // namespace simt::report::page
