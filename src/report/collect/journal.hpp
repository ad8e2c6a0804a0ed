// How a report outlives its program: each process appends entries to files of its own, and `simt` reads them all.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/collect/run_report.hpp"

namespace simt::report {

/// One process's files. Each member throws a Failure if it cannot write. Not thread-safe.
class Journal {
public:
    explicit Journal(const std::string& folder);

    void add(const LaunchRecord& launch);
    void add(const KernelTrace& kernel);
    void add(const Finding& finding);
    void add_suppressed(const Finding& finding);
    void add_failure(std::string_view message);
    void add_selection(std::string_view kernel, bool is_selected);
    /// Findings that count unless a later call replaces them.
    void set_pending(const std::vector<Finding>& findings);

    /// Keeps the journal's size bounded: once it has grown enough, replaces all entries but the launches with `sum`,
    /// which must be what they add up to.
    void compact(const RunReport& sum);

private:
    std::string path(const char* extension) const;
    void append(const std::string& entry);

    const std::string prefix_;
    std::string pending_;
    u64 bytes_ = 0;
    u64 compacted_bytes_ = 0;
};

/// All the journals in `folder`, merged. An entry that was cut off is ignored.
RunReport read_journals(const std::string& folder, options::Mode mode);

}  // namespace simt::report
