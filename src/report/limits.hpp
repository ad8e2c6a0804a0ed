// The `--max-*` options of `simt trace`.
#pragma once

#include <string>
#include <vector>

#include "report/run_report.hpp"
#include "report/settings.hpp"

namespace simt::report {

struct Breach {
    SourceLocation location;  ///< The line that adds most.
    std::string message;
};

/// Each limit that a kernel's sums exceed. A limit with no traced kernel to hold it against is breached too.
std::vector<Breach> breaches(const RunReport& report, const Settings& settings);

}  // namespace simt::report
