#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "options/mode.hpp"
#include "report/collect/kernel_trace.hpp"
#include "results/finding_kind.hpp"
#include "simt/comparison.hpp"
#include "simt/values.hpp"
#include "support/types.hpp"

namespace simt::report {

/// How many traced launches a report keeps one by one. The sums for each kernel cover the rest too.
inline constexpr u64 kMostTracedLaunches = 10'000;

/// The role of the line that launched a finding's kernel.
inline constexpr const char* kLaunchRole = "launched here";

struct LaunchCounters {
    Counters total;
    std::vector<LineCounters> lines;
    std::shared_ptr<const LaunchProfile> profile;  ///< Without its spans.
};

struct LaunchRecord {
    u64 order = 0;  ///< Grows with the time of launch, across processes too.
    std::string kernel;
    Dim3 grid;
    Dim3 block;
    std::shared_ptr<const LaunchCounters> counters;  ///< Null unless it was traced.
    std::shared_ptr<const Comparison> comparison;    ///< Null unless it was compared with a GPU.
};

/// All that there is to say about one run of a program.
class RunReport {
public:
    explicit RunReport(options::Mode mode = options::Mode::Run) : mode_(mode) {}

    /// Of traced launches, only the earliest kMostTracedLaunches stay.
    void add(LaunchRecord launch);
    /// Traces of one name merge.
    void add(const KernelTrace& kernel);
    /// Findings of one kind and lines merge, whatever launched them, and their counts add. True if its message is the
    /// one kept.
    bool add(const Finding& finding);
    /// True if it is not one that would merge with an earlier one.
    bool add_suppressed(const Finding& finding);
    /// True if this is the first time.
    bool add_failure(std::string_view message);
    /// What `--kernel` made of a kernel that was launched. True if this is the first time.
    bool add_selection(std::string_view kernel, bool is_selected);

    options::Mode mode() const { return mode_; }

    /// In launch order.
    const std::vector<LaunchRecord>& launches() const { return launches_; }
    /// The traced kernels, in the order of their first launches.
    std::vector<const KernelTrace*> kernels() const;
    /// Traced launches that are in kernels() but not in launches(), if that lists any.
    u64 launches_left_out() const;

    // In the order they were added.
    const std::vector<Finding>& findings() const { return findings_; }
    const std::vector<std::string>& failures() const { return failures_; }

    u64 suppressed() const { return suppressed_.size(); }
    /// The first case of each, by what tells it from the others.
    const std::map<std::string, Finding>& suppressed_findings() const { return suppressed_; }

    /// By kernel. Empty without `--kernel`.
    const std::map<std::string, bool, std::less<>>& selection() const { return selection_; }

private:
    options::Mode mode_;
    std::vector<LaunchRecord> launches_;
    std::map<std::string, KernelTrace> kernels_;
    std::vector<Finding> findings_;
    std::map<std::string, std::size_t> finding_index_;
    std::map<std::string, Finding> suppressed_;
    std::vector<std::string> failures_;
    std::map<std::string, bool, std::less<>> selection_;
};

/// What location `index` is to the finding. Empty if that is not known.
std::string_view role_of(const Finding& finding, std::size_t index);

enum class Severity { Note, Warning, Error };

Severity severity(const Finding& finding, options::Mode mode);

/// `error`
std::string_view severity_name(const Finding& finding, options::Mode mode);

}  // namespace simt::report
