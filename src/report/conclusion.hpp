// How a run's report ends, be it in `simt` or in a program that was started directly.
#pragma once

#include <string>

#include "options/settings.hpp"
#include "report/collect/run_report.hpp"
#include "report/terminal/text.hpp"

namespace simt::report {

/// All that follows the findings and failures on stderr.
std::string render_conclusion(const RunReport& report, const options::Settings& settings, Style style);

/// The JSON and the page, if they were asked for. Throws a Failure if one cannot be written.
void write_files(const RunReport& report, const options::Settings& settings, const std::string& device_id,
                 long process_id);

}  // namespace simt::report
