// Checks a trace against the `--max-*` options.
#pragma once

#include <string>
#include <vector>

#include "options/settings.hpp"
#include "report/collect/run_report.hpp"

namespace simt::report {

struct BrokenLimit {
    SourceLocation location;  ///< The line that contributes most.
    std::string message;
};

/// One entry for each limit and each kernel whose sums exceed it. A limit is also broken if no kernel was traced.
std::vector<BrokenLimit> broken_limits(const RunReport& report, const options::Settings& settings);

}  // namespace simt::report
