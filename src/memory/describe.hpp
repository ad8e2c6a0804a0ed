// Describes addresses and allocations for the messages that users read.
#pragma once

#include <string>

#include "memory/address_space.hpp"

namespace simt::memory {

/// Names an allocation, as in "allocation 2 (400 bytes at 0x..., made at a.cu:12)".
std::string describe(const Allocation& allocation);

/// Where an address lies relative to a range: "4 bytes past the end of". The caller appends the range's name.
std::string position(Address address, Address begin, u64 size);

/// Says where an address points, as in "4 bytes past the end of allocation 2 (400 bytes at 0x...)".
std::string describe(const AddressSpace& memory, Address address);

/// Whether the address is close enough that the program probably meant to access this allocation.
bool is_near(const Allocation& allocation, Address address);

/// If several live allocations were stored in the same pointer variable, another pointer was probably left unset.
/// Returns a sentence that says so, or an empty string.
std::string unset_pointer_hint(const AddressSpace& memory);

}  // namespace simt::memory
