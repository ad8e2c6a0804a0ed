#pragma once

#include <atomic>

namespace simt {

/// Set by Ctrl-C while a kernel runs. Kernels then end, saying where their warps were.
inline std::atomic<bool> is_interrupted = false;

}  // namespace simt
