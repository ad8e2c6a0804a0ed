#include "runtime/unread_errors.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/thread_state.hpp"

namespace simt::runtime {
namespace {

constexpr std::size_t kMaxEntries = 100;

std::string message(std::string_view function, const Misuse& misuse, bool returned) {
    const char* code = error_name(misuse.code());
    return fmt::format(
        "{}{}\n{}", misuse.is_launch() ? "" : fmt::format("{} did nothing: ", function), misuse.what(),
        returned
            ? fmt::format("The call returned {}, and no cudaGetLastError() followed.", code)
            : fmt::format("The program never read the error, {}. Check cudaGetLastError() after each launch.", code));
}

/// Calls with no line are told apart by what went wrong.
bool same_mistake(const Finding& a, const Finding& b) {
    if (a.locations.empty() || b.locations.empty()) return a.message == b.message;
    return a.locations[0].file == b.locations[0].file && a.locations[0].line == b.locations[0].line;
}

}  // namespace

void UnreadErrors::add(std::string_view function, const Misuse& misuse, const CallSite& site, bool returned) {
    Entry entry{this_thread().id, misuse.code(), returned, {.message = message(function, misuse, returned)}};
    entry.finding.locations = site.locations();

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

void UnreadErrors::read(cudaError_t code) { forget(code, false); }

void UnreadErrors::named(cudaError_t code) { forget(code, true); }

void UnreadErrors::forget(cudaError_t code, bool only_returned) {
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

// A program whose launch was refused often goes on to fail an assert(), and so never reaches report().
void UnreadErrors::publish() {
    std::vector<Finding> findings(entries_.size());
    std::ranges::transform(entries_, findings.begin(), &Entry::finding);
    recorder_.pending(findings);
}

}  // namespace simt::runtime
