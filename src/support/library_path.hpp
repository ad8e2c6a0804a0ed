#pragma once

#include <string_view>

namespace simt {

/// Whether a source file belongs to the system, the CUDA toolkit or simt, and so is not where the user should look.
bool is_library_path(std::string_view path);

}  // namespace simt
