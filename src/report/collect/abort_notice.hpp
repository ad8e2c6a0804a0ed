#pragma once

#include <string_view>

namespace simt::report {

/// Has `text` written to stderr if the process aborts, as it does at a failed assert(). Empty text cancels that.
/// SIGABRT is only handled while there is text, and never if the program handles it itself. One caller at a time.
void set_abort_notice(std::string_view text);

}  // namespace simt::report
