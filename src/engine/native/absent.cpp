// For builds without Xbyak, and for hosts other than x86-64.
#include "engine/native/native.hpp"

namespace simt::engine {

const bool kHasNativeCode = false;

std::shared_ptr<void> generate_native_code(std::span<Routine> /*routines*/) { return nullptr; }

}  // namespace simt::engine
