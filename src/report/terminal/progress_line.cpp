#include "report/terminal/progress_line.hpp"

#include <fmt/core.h>

#include <chrono>
#include <optional>

#include "report/terminal/text.hpp"

namespace simt::report {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kInitialDelay{1000};
constexpr std::chrono::milliseconds kUpdateInterval{200};
/// The name is kept short because a line that wraps cannot be erased.
constexpr std::size_t kMaxNameBytes = 32;
constexpr const char* kEraseLine = "\r\x1b[K";

}  // namespace

std::function<void(u64)> ProgressLine::follow(std::string_view kernel, u64 blocks) {
    if (!stderr_is_terminal()) return {};
    // The clock starts when the first block ends, because the launch may first wait a long time in its stream.
    return [this, blocks, name = printable(shortened(kernel, kMaxNameBytes)),
            due = std::optional<Clock::time_point>()](u64 blocks_done) mutable {
        const std::unique_lock lock(mutex_, std::try_to_lock);
        if (!lock) return;
        const Clock::time_point now = Clock::now();
        if (!due) due = now + kInitialDelay;
        if (now < *due) return;
        due = now + kUpdateInterval;
        is_shown_ = true;
        print(
            fmt::format("{}simt: tracing {}: {}% of {} blocks", kEraseLine, name, 100 * blocks_done / blocks, blocks));
    };
}

void ProgressLine::clear() {
    const std::lock_guard lock(mutex_);
    if (is_shown_) print(kEraseLine);
    is_shown_ = false;
}

}  // namespace simt::report
