#pragma once

#include "report/page/sources.hpp"
#include "report/run_report.hpp"

namespace simt::report::page {

/// The traced kernels that there is room for, the most wasteful first.
Json describe_kernels(const RunReport& report, Sources& sources, Rooms& rooms);

}  // namespace simt::report::page
