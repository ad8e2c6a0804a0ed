#pragma once

#include <functional>
#include <mutex>
#include <string>

#include "support/types.hpp"

namespace simt::report {

/// One line on stderr, rewritten in place, that shows the progress of a long launch. Thread-safe.
class ProgressLine {
public:
    /// Returns the callback that updates the line, or an empty one if stderr is not a terminal. The callback must not
    /// outlive this object.
    std::function<void(u64 blocks_done)> follow(std::string_view kernel, u64 blocks);

    /// Erases the line, if it is shown.
    void clear();

private:
    std::mutex mutex_;
    bool is_shown_ = false;
};

}  // namespace simt::report
