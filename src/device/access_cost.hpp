// What one warp-wide memory access costs, by rules measured on an H100. docs/trace.md states them.
#pragma once

#include <array>

#include "support/types.hpp"

namespace simt::device {

inline constexpr u32 kBanks = 32;
inline constexpr u32 kBankBytes = 4;
inline constexpr u32 kSectorBytes = 32;

/// The kinds of access that the hardware serves differently.
enum class AccessStyle {
    Load,
    Store,
    Atomic,
    Increment,       ///< A 32-bit atomic add of 1 whose result is not used. Shared memory counts the lanes in one go.
    CompareAndSwap,  ///< Compare-and-swap, or an atomic that shared memory has to make from one.
};

struct WarpAccess {
    AccessStyle style = AccessStyle::Load;
    u32 width = 0;  ///< Bytes for each lane: a power of two, and a divisor of its address.
    u32 mask = 0;
    std::array<Address, kWarpSize> addresses;
};

struct BankCost {
    u32 wavefronts = 0;
    u32 conflicts = 0;
    u32 ideal_wavefronts = 0;
};

struct SectorCost {
    u32 sectors = 0;
    u32 ideal_sectors = 0;
};

/// The lanes whose bytes all lie in a range.
u32 lanes_within(const WarpAccess& access, Address begin, u64 size);

/// How many neighbouring lanes shared memory serves at a time.
unsigned lanes_per_group(const WarpAccess& shared_access);
/// Whether lanes on one address take turns, instead of sharing a visit.
bool serialises_same_address(AccessStyle style, bool in_shared);

BankCost bank_cost(const WarpAccess& shared_access);
SectorCost sector_cost(const WarpAccess& global_access);

}  // namespace simt::device
