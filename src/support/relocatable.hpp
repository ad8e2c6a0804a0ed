// What the toolchain and the runtime agree on about separate compilation.
#pragma once

#include <string_view>

namespace simt {

/// The name in the fat binary wrapper of an object file that simt compiled with `-rdc=true`. It asks the runtime to
/// link that file's device code with the rest of its program or library.
inline constexpr std::string_view kRelocatableMark = "simt: relocatable device code";

}  // namespace simt
