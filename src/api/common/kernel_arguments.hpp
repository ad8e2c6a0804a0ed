#pragma once

#include <vector>

#include "runtime/types.hpp"

namespace simt::api {

/// A kernel's arguments in either of CUDA's two forms: the address of each, or an `extra` list that names one buffer.
class KernelArguments {
public:
    /// Throws a Misuse if both forms are given, or if `extra` does not suit the kernel.
    KernelArguments(runtime::Context& context, const void* kernel, void** addresses, void** extra);

    /// The address of each argument. It may point into this object.
    void** addresses() { return given_ != nullptr ? given_ : in_values_.data(); }

private:
    void** given_;
    std::vector<std::byte> values_;  ///< A copy of the buffer in `extra`.
    std::vector<void*> in_values_;
};

}  // namespace simt::api
