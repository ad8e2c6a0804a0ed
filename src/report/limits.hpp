// The `--max-*` options of `simt trace`.
#pragma once

#include <string>
#include <vector>

#include "options/settings.hpp"
#include "report/collect/run_report.hpp"

namespace simt::report {

struct Breach {
    SourceLocation location;  ///< The line that adds most.
    std::string message;
};

/// Each limit that a kernel's sums exceed. A limit with no traced kernel to hold it against is breached too.
std::vector<Breach> breaches(const RunReport& report, const options::Settings& settings);

}  // namespace simt::report
