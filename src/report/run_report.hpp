#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "simt/values.hpp"
#include "support/types.hpp"

namespace simt::report {

struct LaunchRecord {
    u64 order = 0;  ///< Grows with the time of launch, across processes too.
    std::string kernel;
    Dim3 grid;
    Dim3 block;
};

/// All that there is to say about one run of a program.
class RunReport {
public:
    void add(LaunchRecord launch);
    /// Findings of one kind, kernel and locations merge, and their counts add. True if its message is the one kept.
    bool add(const Finding& finding);
    /// True if this is the first time.
    bool add_failure(std::string_view message);

    /// In the order they were added.
    const std::vector<LaunchRecord>& launches() const { return launches_; }
    const std::vector<Finding>& findings() const { return findings_; }
    const std::vector<std::string>& failures() const { return failures_; }

private:
    std::vector<LaunchRecord> launches_;
    std::vector<Finding> findings_;
    std::map<std::string, std::size_t> finding_index_;
    std::vector<std::string> failures_;
};

/// `out-of-bounds`
std::string_view kind_name(FindingKind kind);

}  // namespace simt::report
