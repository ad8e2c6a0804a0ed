#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "options/kernel_filter.hpp"
#include "options/settings.hpp"
#include "options/suppressions.hpp"
#include "report/collect/journal.hpp"
#include "report/collect/run_report.hpp"
#include "report/terminal/progress_line.hpp"

namespace simt::report {

/// Where the library puts what happened. Under `simt` it all goes to this process's journal at once. In a program that
/// was started directly, findings and failures go to stderr at once, and finish() writes the rest.
///
/// Any thread may call any member, and none throws. It uses no static object, so one that is never destroyed works
/// during static destruction.
class Recorder {
public:
    /// `device_id` names the device in JSON. To report that the settings themselves are bad, pass `Settings{}`.
    Recorder(options::Settings settings, std::string device_id);

    const options::Settings& settings() const { return settings_; }
    options::Mode mode() const { return settings_.mode; }

    /// Call when a launch is queued, and hand the result to launch(): streams finish out of order.
    u64 next_launch_order() noexcept;
    /// Call when a launch is queued: how to trace it, if at all.
    std::optional<TraceRequest> trace_request(const std::string& kernel, Dim3 grid, Dim3 block) noexcept;
    /// A launch that ran, whether or not to its end. Free unless the settings ask for launches.
    void launch(LaunchRecord record, const LaunchTrace* trace = nullptr) noexcept;
    /// Whether `--kernel` lets it through. Call for each launch, so that a pattern that matches none can be told of.
    bool selects(std::string_view kernel) noexcept;
    /// False if the user has suppressed it.
    bool finding(const Finding& finding) noexcept;
    /// Findings that stand only if the program dies before the next call, which replaces them.
    void pending(const std::vector<Finding>& findings) noexcept;
    /// A Failure's message. Makes `simt` exit with 2. Repeats are dropped.
    void failure(std::string_view message) noexcept;

    /// Call at exit. May be called again, to cover what was recorded since.
    void finish() noexcept;

private:
    template <class Action>
    void guarded(Action action) noexcept;
    template <class Write>
    bool journaled(Write write);
    bool lists_launches() const;
    bool records_launches() const { return lists_launches() || traces(settings_.mode); }

    const options::Settings settings_;
    const std::string device_id_;
    const long process_id_;
    std::atomic<u64> last_order_ = 0;
    ProgressLine progress_;

    std::mutex mutex_;
    options::KernelFilter filter_;
    options::Suppressions suppressions_;
    std::optional<Journal> journal_;
    RunReport report_;  ///< Without its launches, if there is a journal.
    /// The kernels whose details were asked for, each with whether that launch had the warp to be shown.
    std::set<std::pair<std::string, bool>> detailed_;
    std::map<std::string, u64> longest_cycles_;  ///< Of the profile that each kernel keeps.
    u64 listed_launches_ = 0;
    u64 last_listed_ = 0;
    std::vector<u64> counts_shown_;  ///< For each of the report's findings, how many cases stderr has told of.
    bool complained_ = false;
    bool concluded_ = false;
};

}  // namespace simt::report
