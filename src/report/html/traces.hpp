#pragma once

#include "report/collect/run_report.hpp"
#include "report/html/sources.hpp"

namespace simt::report::page {

/// The traced kernels that there is room for, the most wasteful first.
Json describe_kernels(const RunReport& report, Sources& sources, SizeBudgets& budgets);

}  // namespace simt::report::page
