// Finds the user's line on the Python stack of a thread that has called into simt.
#pragma once

#include <optional>

#include "simt/values.hpp"

namespace simt {

/// An address in the CPython that this process holds, or null if it holds none.
const void* python_interpreter();

/// The innermost Python frame of this thread that is not library code. This never waits for the GIL.
std::optional<SourceLocation> python_line();

/// Between these two calls, a thread with no line of its own takes this thread's. That suits a call that waits while
/// a framework's threads do its work, as PyTorch's `backward` does.
void share_python_line();
void stop_sharing_python_line();

}  // namespace simt
