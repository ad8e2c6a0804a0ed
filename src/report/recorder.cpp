#include "report/recorder.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "report/abort_notice.hpp"
#include "report/journal.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"
#include "support/failure.hpp"

namespace simt::report {
namespace {

Finding without_detail(Finding finding) {
    finding.message.resize(std::min(finding.message.find('\n'), finding.message.size()));
    return finding;
}

}  // namespace

Recorder::Recorder(Settings settings, std::string device_id)
    : settings_(std::move(settings)),
      device_id_(std::move(device_id)),
      process_id_(getpid()),
      filter_(settings_.kernel) {}

template <class Action>
void Recorder::guarded(Action action) noexcept {
    const std::lock_guard lock(mutex_);
    try {
        action();
    } catch (const std::exception& error) {
        if (!std::exchange(complained_, true)) print(render_failure(error.what(), stderr_style()));
    }
}

// What the journal cannot take (the disk is full, or `simt` has gone) must still reach the user.
template <class Entry>
bool Recorder::journaled(const Entry& entry) {
    if (settings_.journal.empty()) return false;
    try {
        append_to_journal(settings_.journal, entry);
        return true;
    } catch (const Failure&) {
        return false;
    }
}

u64 Recorder::next_launch_order() noexcept {
    if (settings_.json.empty()) return 0;
    const u64 now = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
    u64 last = last_order_.load();
    while (!last_order_.compare_exchange_weak(last, std::max(now, last + 1))) {
    }
    return std::max(now, last + 1);
}

void Recorder::launch(u64 order, std::string_view kernel, Dim3 grid, Dim3 block) noexcept {
    if (settings_.json.empty()) return;
    guarded([&] {
        if (!filter_.selects(kernel)) return;
        LaunchRecord record{order, std::string(kernel), grid, block};
        if (settings_.journal.empty()) {
            report_.add(std::move(record));
        } else {
            append_to_journal(settings_.journal, record);
        }
    });
}

void Recorder::finding(const Finding& finding) noexcept {
    guarded([&] {
        if (!finding.ended_launch && !finding.kernel.empty() && !filter_.selects(finding.kernel)) return;
        const bool is_new = report_.add(finding);
        counts_shown_.resize(report_.findings().size(), finding.count);
        if (journaled(is_new ? finding : without_detail(finding))) return;
        if (is_new) print(render_finding(finding, stderr_style()));
    });
}

void Recorder::pending(const std::vector<Finding>& findings) noexcept {
    guarded([&] {
        if (journaled(findings)) return;
        std::string text;
        for (const Finding& finding : findings) text += render_finding(finding, stderr_style());
        set_abort_notice(text);
    });
}

void Recorder::failure(std::string_view message) noexcept {
    guarded([&] {
        if (!report_.add_failure(message)) return;
        if (!journaled(message)) print(render_failure(message, stderr_style()));
    });
}

void Recorder::finish() noexcept {
    // A forked child holds a copy of its parent's report, which is not its to write.
    if (!settings_.journal.empty() || getpid() != process_id_) return;
    guarded([&] {
        for (std::size_t i = 0; i < counts_shown_.size(); ++i) {
            const Finding& finding = report_.findings()[i];
            if (std::exchange(counts_shown_[i], finding.count) == finding.count) continue;
            print(render_total(finding, stderr_style()));
        }
        if (!settings_.json.empty()) write_json(with_process_id(settings_.json, process_id_), device_id_, report_);
    });
}

}  // namespace simt::report
