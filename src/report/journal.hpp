// How a report outlives its program: each process appends entries to a file of its own, and `simt` reads them all.
#pragma once

#include <string>
#include <string_view>

#include "report/run_report.hpp"

namespace simt::report {

// Each throws a Failure if the entry cannot be written.
void append_to_journal(const std::string& folder, const LaunchRecord& launch);
void append_to_journal(const std::string& folder, const Finding& finding);
void append_to_journal(const std::string& folder, std::string_view failure);
/// Of these entries, only a journal's last counts.
void append_to_journal(const std::string& folder, const std::vector<Finding>& pending);

/// All the journals in `folder`, merged. An entry that was cut off is ignored.
RunReport read_journals(const std::string& folder);

}  // namespace simt::report
