#include "report/collect/abort_notice.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>

namespace simt::report {
namespace {

std::array<char, 8192> notice;
std::atomic<std::size_t> notice_bytes = 0;

void on_abort(int signal) {
    [[maybe_unused]] const auto written = write(STDERR_FILENO, notice.data(), notice_bytes.exchange(0));
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

}  // namespace

void set_abort_notice(std::string_view text) {
    notice_bytes = 0;
    notice_bytes = text.copy(notice.data(), notice.size());
    struct sigaction current = {};
    sigaction(SIGABRT, nullptr, &current);
    if (current.sa_handler == SIG_DFL || current.sa_handler == on_abort) {
        std::signal(SIGABRT, text.empty() ? SIG_DFL : on_abort);
    }
}

}  // namespace simt::report
