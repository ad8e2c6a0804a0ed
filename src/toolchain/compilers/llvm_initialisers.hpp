// Works round a crash in the PTX back end of clang before 16.
#pragma once

#include <string>
#include <string_view>

namespace simt::toolchain {

/// Those versions can print an address with an offset (`__device__ int* p = &table[2];`) only as a member of an
/// aggregate. Returns the textual LLVM module with each such variable wrapped in a struct of one member.
std::string wrap_address_initialisers(std::string_view module);

}  // namespace simt::toolchain
