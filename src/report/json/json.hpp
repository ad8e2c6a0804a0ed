#pragma once

#include <string>

#include "report/collect/run_report.hpp"

namespace simt::report {

/// Writes the report in the format of docs/command.md, whole or not at all. Throws a Failure if it cannot.
void write_json(const std::string& path, const std::string& device_id, const RunReport& report);

}  // namespace simt::report
