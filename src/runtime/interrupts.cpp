#include "runtime/interrupts.hpp"

#include <unistd.h>

#include <csignal>

#include "runtime/process.hpp"
#include "support/interruption.hpp"

namespace simt::runtime {
namespace {

std::atomic<unsigned> unreported_launches = 0;

// The handler resets itself, so a second Ctrl-C ends the process whatever it is doing.
void on_interrupt(int /*signal*/) {
    is_interrupted = true;
    if (unreported_launches == 0 || Process::is_forked_child()) die_of_interrupt();
}

}  // namespace

void watch_interrupts() {
    struct sigaction action {};
    if (sigaction(SIGINT, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
    action.sa_handler = on_interrupt;
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    sigaction(SIGINT, &action, nullptr);
}

void count_queued_launch() { ++unreported_launches; }

bool count_reported_launch() {
    --unreported_launches;
    return is_interrupted;
}

void die_of_interrupt() { kill(getpid(), SIGINT); }

}  // namespace simt::runtime
