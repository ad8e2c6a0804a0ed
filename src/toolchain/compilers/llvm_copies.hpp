// Makes clang move a short vector, such as a float4, in one access as nvcc does.
#pragma once

#include <string>
#include <string_view>

namespace simt::toolchain {

/// clang copies a struct with memcpy, which its optimiser and back end cut into pieces. Counted, those would show bank
/// conflicts and wasted sectors that the program does not have under nvcc. Returns the textual, unoptimised LLVM module
/// with each short, aligned copy turned into a load and a store of a vector, which stay whole.
std::string keep_aligned_copies_whole(std::string_view module);

}  // namespace simt::toolchain
