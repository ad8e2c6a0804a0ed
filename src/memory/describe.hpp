// Addresses and allocations in words, for messages.
#pragma once

#include <string>

#include "memory/address_space.hpp"

namespace simt::memory {

/// "allocation 2 (400 bytes at 0x..., made at a.cu:12)"
std::string describe(const Allocation& allocation);

/// Where an address lies against a range, to be followed by the range's name: "4 bytes past the end of".
std::string position(Address address, Address begin, u64 size);

/// "4 bytes past the end of allocation 2 (400 bytes at 0x...)", "in the host's own memory; the nearest..."
std::string describe(const AddressSpace& memory, Address address);

/// Whether the address is close enough to the allocation to have been meant for it.
bool is_near(const Allocation& allocation, Address address);

/// Names live allocations that were all stored in one pointer variable, which leaves others unset. May be empty.
std::string unset_pointer_hint(const AddressSpace& memory);

}  // namespace simt::memory
