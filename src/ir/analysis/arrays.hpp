#pragma once

#include "ir/kernel.hpp"

namespace simt::ir {

/// A shared, constant or local variable. These lie next to each other, so an overrun can be detected only by knowing
/// which variable the address was derived from.
struct Array {
    std::string name;  ///< Empty for a local, whose name the compiler does not keep.
    Space space = Space::Shared;
    u32 function = 0;     ///< The function whose frame holds a local.
    Address address = 0;  ///< As Variable::address.
    u64 size = 0;         ///< 0 for dynamic shared memory.
};

/// A flow-insensitive points-to analysis, which follows the addresses of arrays through registers and calls.
class ArrayTable {
public:
    explicit ArrayTable(const Kernel& kernel);

    const std::vector<Array>& arrays() const { return arrays_; }
    /// Returns the array that an access's address is derived from, or null if there is none or more than one.
    const Array* accessed_by(u32 function, u32 instruction) const {
        const u32 index = by_instruction_[function][instruction];
        return index < arrays_.size() ? &arrays_[index] : nullptr;
    }

private:
    std::vector<Array> arrays_;
    std::vector<std::vector<u32>> by_instruction_;
};

}  // namespace simt::ir
