// The marker by which the toolchain tells the runtime that a file was compiled separately (`-rdc=true`).
#pragma once

#include <string_view>

namespace simt {

/// The name in the fat binary wrapper of an object file that simt compiled with `-rdc=true`. It asks the runtime to
/// link that file's device code with the rest of its program or library.
inline constexpr std::string_view kRelocatableMark = "simt: relocatable device code";

}  // namespace simt
