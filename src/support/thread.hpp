#pragma once

#include <functional>
#include <thread>

namespace simt {

/// A thread that takes none of the host program's signals and none of its floating-point mode.
/// Throws a Failure if the host has no thread to give.
std::thread start_thread(std::function<void()> body);

/// Whether the host program runs more than one thread of its own.
bool program_has_several_threads();

/// How many cores this process may use.
unsigned usable_cores();

}  // namespace simt
