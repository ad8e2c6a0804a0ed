// Where the state spaces that are not global memory appear among generic addresses.
#pragma once

#include "support/types.hpp"

namespace simt::memory {

// Linux maps nothing here unless asked to.
inline constexpr u64 kWindowBytes = u64{1} << 24;
inline constexpr Address kSharedWindow = 0x1f00'1000'0000;
inline constexpr Address kLocalWindow = 0x1f00'2000'0000;
inline constexpr Address kParameterWindow = 0x1f00'3000'0000;
inline constexpr Address kFirstFunction = 0x1f01'0000'0000;
inline constexpr Address kFirstAllocation = 0x2000'0000'0000;
inline constexpr Address kLastAllocation = 0x4000'0000'0000;
// Managed and pinned memory.
inline constexpr Address kFirstHostAllocation = 0x4100'0000'0000;
inline constexpr Address kLastHostAllocation = 0x5000'0000'0000;

constexpr bool in_window(Address address, Address window) { return address - window < kWindowBytes; }

}  // namespace simt::memory
