// Findings and failures as text.
#pragma once

#include <string>
#include <string_view>

#include "report/collect/run_report.hpp"
#include "report/terminal/text.hpp"

namespace simt::report {

/// The finding, with the source text of each of its locations that can be read.
std::string render_finding(const Finding& finding, Style style, options::Mode mode = options::Mode::Run);

/// One line that gives the final count of a finding that was shown earlier.
std::string render_total(const Finding& finding, Style style);

std::string render_failure(std::string_view message, Style style);

/// How many findings there were and how many were suppressed. Under `run` and `trace`, only if some were suppressed.
std::string render_tally(const RunReport& report, Style style);

}  // namespace simt::report
