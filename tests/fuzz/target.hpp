#pragma once

#include <string_view>

namespace simt::fuzz {

/// Hands one input to the code under test. It may refuse the input by throwing a Failure, and in no other way.
void run_target(std::string_view input);

}  // namespace simt::fuzz
