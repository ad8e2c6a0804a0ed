// Libraries that manage device memory for the program, as PyTorch's allocator does. They keep some of it until the
// process ends, which is not the program's leak.
#pragma once

#include <string>

namespace simt::runtime {

/// Adds every shared library whose path contains `part_of_path`. This does not start the runtime.
void add_pool_libraries(std::string part_of_path);

/// Whether one of those libraries made the API call that this thread is in.
bool is_called_by_pool_library();

}  // namespace simt::runtime
