// Ctrl-C in a program that `simt` runs. The process still dies of SIGINT, but a running kernel is reported first.
#pragma once

namespace simt::runtime {

/// Installs the handler, unless the program has its own or ignores the signal.
void watch_interrupts();

void count_queued_launch();
/// True if Ctrl-C has been pressed. The caller must then call die_of_interrupt().
bool count_reported_launch();
void die_of_interrupt();

}  // namespace simt::runtime
