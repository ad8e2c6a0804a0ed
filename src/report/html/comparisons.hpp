#pragma once

#include "report/collect/run_report.hpp"
#include "report/html/sources.hpp"

namespace simt::report::page {

/// The count of each verdict, and each kernel's worst launches. Null if no launch was compared.
Json describe_comparisons(const RunReport& report, Sources& sources, SizeBudget& budget);

}  // namespace simt::report::page
