#pragma once

#include <string_view>

namespace simt::report {

/// Arranges for `text` to be written to stderr if the process aborts, as it does when an assert() fails. Empty text
/// cancels that. SIGABRT is handled only while there is text, and never if the program has its own handler.
/// Not thread-safe.
void set_abort_notice(std::string_view text);

}  // namespace simt::report
