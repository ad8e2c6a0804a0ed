#pragma once

#include "ir/kernel.hpp"

namespace simt::ir {

/// A shared, constant or local variable. Its neighbours lie right beside it, so an overrun shows only if we know
/// which one an address was made from.
struct Array {
    std::string name;  ///< Empty for a local, whose name the compiler does not keep.
    Space space = Space::Shared;
    u32 function = 0;     ///< In whose frame a local lies.
    Address address = 0;  ///< As Variable::address.
    u64 size = 0;         ///< 0 for dynamic shared memory.
};

/// Follows addresses through registers and calls, without regard to the order of instructions.
class ArrayTable {
public:
    explicit ArrayTable(const Kernel& kernel);

    const std::vector<Array>& arrays() const { return arrays_; }
    /// The one array that an access's address can come from, or null.
    const Array* behind(u32 function, u32 instruction) const {
        const u32 index = by_instruction_[function][instruction];
        return index < arrays_.size() ? &arrays_[index] : nullptr;
    }

private:
    std::vector<Array> arrays_;
    std::vector<std::vector<u32>> by_instruction_;
};

}  // namespace simt::ir
