#pragma once

#include "report/collect/run_report.hpp"
#include "report/html/sources.hpp"

namespace simt::report::page {

/// How many launches had each verdict, and the worst few of each kernel. Null if none was compared.
Json describe_comparisons(const RunReport& report, Sources& sources, Room& room);

}  // namespace simt::report::page
