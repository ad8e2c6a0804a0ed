#pragma once

#include <functional>
#include <thread>

namespace simt {

/// Starts a thread that blocks the host program's signals and has the default floating-point mode. Throws a Failure if
/// the host cannot start one.
std::thread start_thread(std::function<void()> body);

/// Whether the host program has more than one thread, not counting those from start_thread().
bool program_has_several_threads();

/// How many cores this process may use.
unsigned usable_cores();

}  // namespace simt
