#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace simt {

/// The Python name of a function that Numba compiled, or nothing if `symbol` is not one of Numba's.
std::optional<std::string> numba_function_name(std::string_view symbol);

}  // namespace simt
