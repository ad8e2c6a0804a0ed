#pragma once

#include <atomic>

namespace simt {

/// Set when Ctrl-C arrives during a launch. Running kernels then stop and report the line that each warp had reached.
inline std::atomic<bool> is_interrupted = false;

}  // namespace simt
