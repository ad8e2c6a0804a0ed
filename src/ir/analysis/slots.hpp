#pragma once

#include "ir/analysis/invariants.hpp"

namespace simt::ir {

/// Where a function's registers lie. Registers that are never live together share a slot.
///
/// A warp changes path only at a branch, call, barrier or collective. A register that lives between two of those is
/// a temporary: no other path can be holding a value in its slot, so it is written without regard to the mask.
struct SlotPlan {
    struct Entry {
        u32 distance = 0;  ///< Of the slot's start below the end of the registers.
        bool temporary = false;
    };

    std::vector<Entry> registers;
    std::vector<u32> read_unwritten;  ///< Registers that some path reads first. They start as zero.
    u32 bytes = 0;
    u32 words_per_thread = 0;  ///< Not counting predicates and hoisted values.

    /// Adds a slot, and returns its distance.
    u32 add_slot(isa::Storage storage);

private:
    u32 next_predicate_ = 0;
};

SlotPlan assign_slots(const Schedule& schedule);

}  // namespace simt::ir
