#include "report/collect/recorder.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "report/collect/abort_notice.hpp"
#include "report/conclusion.hpp"
#include "report/terminal/terminal.hpp"
#include "support/failure.hpp"

namespace simt::report {
namespace {

Finding without_detail(Finding finding) {
    finding.message.resize(std::min(finding.message.find('\n'), finding.message.size()));
    return finding;
}

std::shared_ptr<const LaunchCounters> counters_of(const LaunchTrace& trace) {
    auto counters = std::make_shared<LaunchCounters>(LaunchCounters{trace.total});
    counters->lines.reserve(trace.lines.size());
    for (const TracedLine& line : trace.lines) counters->lines.push_back(line.counters);
    if (trace.profile) {
        const auto profile = std::make_shared<LaunchProfile>(*trace.profile);
        profile->blocks = std::vector<BlockSpan>();
        profile->warps = std::vector<WarpSpan>();
        counters->profile = profile;
    }
    return counters;
}

}  // namespace

Recorder::Recorder(options::Settings settings, std::string device_id)
    : settings_(std::move(settings)),
      device_id_(std::move(device_id)),
      process_id_(getpid()),
      filter_(settings_.kernel),
      suppressions_(settings_.suppress),
      report_(settings_.mode) {
    if (!settings_.journal.empty()) journal_.emplace(settings_.journal);
}

template <class Action>
void Recorder::guarded(Action action) noexcept {
    const std::lock_guard lock(mutex_);
    try {
        action();
        // A forked child's report holds its parent's entries too.
        if (journal_ && getpid() == process_id_) journal_->compact(report_);
    } catch (const std::exception& error) {
        if (!std::exchange(complained_, true)) print(render_failure(error.what(), stderr_style()));
    }
}

// What the journal cannot take (the disk is full, or `simt` has gone) must still reach the user.
template <class Write>
bool Recorder::journaled(Write write) {
    if (!journal_) return false;
    try {
        write(*journal_);
        return true;
    } catch (const Failure&) {
        return false;
    }
}

bool Recorder::lists_launches() const {
    return !settings_.json.empty() || settings_.mode == options::Mode::Compare ||
           (!settings_.html.empty() && !traces(settings_.mode));
}

bool Recorder::selects(std::string_view kernel) noexcept {
    bool selected = true;
    if (settings_.kernel.empty()) return selected;
    guarded([&] {
        selected = filter_.selects(kernel);
        if (report_.add_selection(kernel, selected))
            journaled([&](Journal& journal) { journal.add_selection(kernel, selected); });
    });
    return selected;
}

u64 Recorder::next_launch_order() noexcept {
    if (!records_launches()) return 0;
    const u64 now = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
    u64 last = last_order_.load();
    while (!last_order_.compare_exchange_weak(last, std::max(now, last + 1))) {
    }
    return std::max(now, last + 1);
}

std::optional<TraceRequest> Recorder::trace_request(const std::string& kernel, Dim3 grid, Dim3 block) noexcept {
    std::optional<TraceRequest> request;
    if (!traces(settings_.mode)) return request;
    const bool profiles = settings_.mode == options::Mode::Profile;
    guarded([&] {
        // Events must count the time of a kernel that the report leaves out.
        if (!filter_.selects(kernel) && !profiles) return;
        const WarpId warp = settings_.warp.value_or(WarpId{});
        const bool has_warp = warp.block < grid.volume() && u64{warp.warp} * kWarpSize < block.volume();
        const bool details = (settings_.warp || !settings_.html.empty()) && detailed_.emplace(kernel, has_warp).second;
        request = {details,
                   settings_.warp,
                   settings_.warp_steps,
                   progress_.follow(kernel, grid.volume()),
                   profiles,
                   profiles && !(settings_.html.empty() && settings_.perfetto.empty())};
    });
    return request;
}

void Recorder::launch(LaunchRecord record, const LaunchTrace* trace) noexcept {
    if (!records_launches()) return;
    guarded([&] {
        progress_.clear();
        if (!filter_.selects(record.kernel)) return;
        const u64 order = record.order;
        if (trace != nullptr && traces(settings_.mode)) {
            KernelTrace sum = trace_of_one_launch(record.kernel, order, record.grid, record.block, *trace);
            if (sum.profile) {
                // Its spans are large, so only a clearly longer launch takes the place of the last.
                u64& longest = longest_cycles_[record.kernel];
                if (sum.profile->cycles <= longest + longest / 10) sum.profile = nullptr;
                if (sum.profile) longest = sum.profile->cycles;
            }
            report_.add(sum);
            if (journal_) journal_->add(sum);
            // Streams finish out of order, so a launch that ends after the limit may still be among the first.
            if (settings_.json.empty() || (listed_launches_ >= kMostTracedLaunches && order > last_listed_)) return;
            ++listed_launches_;
            last_listed_ = std::max(last_listed_, order);
            record.counters = counters_of(*trace);
        }
        if (!lists_launches()) return;
        if (journal_) {
            journal_->add(record);
        } else {
            report_.add(std::move(record));
        }
    });
}

bool Recorder::finding(const Finding& finding) noexcept {
    bool stands = true;
    guarded([&] {
        if (suppressions_.hides(finding)) {
            stands = false;
            if (report_.add_suppressed(finding)) journaled([&](Journal& journal) { journal.add_suppressed(finding); });
            return;
        }
        if (!finding.ended_launch && !finding.kernel.empty() && !filter_.selects(finding.kernel)) return;
        const bool is_new = report_.add(finding);
        counts_shown_.resize(report_.findings().size(), finding.count);
        if (journaled([&](Journal& journal) { journal.add(is_new ? finding : without_detail(finding)); })) return;
        if (is_new) print(render_finding(finding, stderr_style(), settings_.mode));
    });
    return stands;
}

void Recorder::pending(const std::vector<Finding>& findings) noexcept {
    guarded([&] {
        std::vector<Finding> standing = findings;
        std::erase_if(standing, [&](const Finding& finding) { return suppressions_.hides(finding); });
        if (journaled([&](Journal& journal) { journal.set_pending(standing); })) return;
        std::string text;
        for (const Finding& finding : standing) text += render_finding(finding, stderr_style(), settings_.mode);
        set_abort_notice(text);
    });
}

void Recorder::failure(std::string_view message) noexcept {
    guarded([&] {
        if (!report_.add_failure(message)) return;
        if (journaled([&](Journal& journal) { journal.add_failure(message); })) return;
        print(render_failure(message, stderr_style()));
    });
}

void Recorder::finish() noexcept {
    // A forked child holds a copy of its parent's report, which is not its to write.
    if (journal_ || getpid() != process_id_) return;
    guarded([&] {
        for (std::size_t i = 0; i < counts_shown_.size(); ++i) {
            const Finding& finding = report_.findings()[i];
            if (std::exchange(counts_shown_[i], finding.count) == finding.count) continue;
            print(render_total(finding, stderr_style()));
        }
        if (!std::exchange(concluded_, true)) print(render_conclusion(report_, settings_, stderr_style()));
        write_files(report_, settings_, device_id_, process_id_);
    });
}

}  // namespace simt::report
