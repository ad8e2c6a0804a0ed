#pragma once

#include <functional>
#include <mutex>
#include <string>

#include "support/types.hpp"

namespace simt::report {

/// One line on stderr, rewritten in place, that shows how far a long launch has come. Any thread may use it.
class ProgressLine {
public:
    /// A launch's TraceRequest::on_progress, which must not outlive this object. Empty unless stderr is a terminal.
    std::function<void(u64 blocks_done)> follow(std::string_view kernel, u64 blocks);

    /// Removes the line, if it is there.
    void clear();

private:
    std::mutex mutex_;
    bool is_shown_ = false;
};

}  // namespace simt::report
