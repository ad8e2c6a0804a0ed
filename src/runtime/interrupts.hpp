// Ctrl-C in a program that `simt` runs. The process still dies of it, but a running kernel is reported first.
#pragma once

namespace simt::runtime {

/// Does nothing if the program has a handler of its own, or ignores the signal.
void watch_interrupts();

void note_launch_queued();
/// True if the process is to die now, by end_interrupted().
bool note_launch_reported();
void end_interrupted();

}  // namespace simt::runtime
