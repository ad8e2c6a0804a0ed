// Keeps the optimiser of older clangs from turning atomics into loads and stores.
#pragma once

#include <string>
#include <string_view>

namespace simt::toolchain {

/// `atomicAdd(p, 0)` would become a load, and an `atomicExch` whose result is unused a store: counted as such, and a
/// race with other atomics. Returns the textual, unoptimised LLVM module with each atomic marked volatile, which is
/// left alone.
std::string protect_atomics(std::string_view module);

/// Takes the marks out of the optimised module, since the back end gives a volatile atomic no state space.
std::string unprotect_atomics(std::string_view module);

}  // namespace simt::toolchain
