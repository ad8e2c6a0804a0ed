#include "runtime/unread_errors.hpp"

#include <algorithm>

#include "runtime/thread_state.hpp"

namespace simt::runtime {
namespace {

constexpr std::size_t kMaxEntries = 100;

/// Calls whose lines are unknown are told apart by their messages.
bool same_mistake(const Finding& a, const Finding& b) {
    if (a.locations.empty() || b.locations.empty()) return a.message == b.message;
    return a.locations[0].file == b.locations[0].file && a.locations[0].line == b.locations[0].line;
}

}  // namespace

void UnreadErrors::add(int code, bool returned, Finding finding) {
    Entry entry{this_thread().id, code, returned, std::move(finding)};

    const std::lock_guard lock(mutex_);
    const auto earlier = std::ranges::find_if(entries_, [&](const Entry& other) {
        return other.thread == entry.thread && other.code == entry.code && same_mistake(other.finding, entry.finding);
    });
    if (earlier != entries_.end()) {
        ++earlier->finding.count;
    } else if (entries_.size() < kMaxEntries) {
        entries_.push_back(std::move(entry));
        publish();
    }
}

void UnreadErrors::read(int code) { forget(code, false); }

void UnreadErrors::named(int code) { forget(code, true); }

void UnreadErrors::forget(int code, bool only_returned) {
    const std::lock_guard lock(mutex_);
    const auto erased = std::erase_if(entries_, [&, thread = this_thread().id](const Entry& entry) {
        return entry.thread == thread && entry.code == code && (entry.returned || !only_returned);
    });
    if (erased > 0) publish();
}

void UnreadErrors::report() {
    const std::lock_guard lock(mutex_);
    if (entries_.empty()) return;
    for (const Entry& entry : entries_) recorder_.finding(entry.finding);
    entries_.clear();
    publish();
}

// A program whose launch was refused often goes on to fail an assert(), and never reaches report(). So the recorder
// always has the current list, to show if the program dies.
void UnreadErrors::publish() {
    std::vector<Finding> findings(entries_.size());
    std::ranges::transform(entries_, findings.begin(), &Entry::finding);
    recorder_.pending(findings);
}

}  // namespace simt::runtime
