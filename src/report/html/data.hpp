#pragma once

#include <string>

#include "report/collect/run_report.hpp"

namespace simt::report::page {

/// What the page's scripts draw, as JSON of bounded size that is safe inside a script element. Only they read it.
std::string data(const RunReport& report, const std::string& device_id);

}  // namespace simt::report::page
