// Lets the Python package say whose line a framework's own threads work for. python/simt/runtime.py is the other side.
#include "support/python_frames.hpp"

#pragma GCC visibility push(default)
extern "C" {

void simt_python_share_line() { simt::share_python_line(); }

void simt_python_stop_sharing_line() { simt::stop_sharing_python_line(); }
}
#pragma GCC visibility pop
