#pragma once

#include "assembler/op.hpp"

namespace simt::assembler {

/// Models which PTX instructions ptxas eliminates or fuses into others, such as moves, address offsets and the `mul`
/// of a multiply-add.
class Folding {
public:
    Folding(const ir::Kernel& kernel, const ir::Function& function);

    /// A folded instruction costs nothing. The users of its result wait for its sources instead.
    bool is_folded(u32 instruction) const { return folded_[instruction]; }
    /// The multiplication or shift that is fused into an addition, or null.
    const ir::Instruction* product_in(u32 instruction) const { return products_[instruction]; }
    /// The register that holds this register's value after copies are coalesced.
    u32 coalesced(u32 index) const { return coalesced_[index]; }
    /// Appends the coalesced registers that a use of the operand must wait for, looking through folded instructions.
    void add_inputs(const ir::Operand& operand, std::vector<u32>& registers, unsigned depth = 0) const;
    /// A power of two that is known to divide an access's address.
    u64 alignment_of(const ir::Instruction& access) const;

private:
    const ir::Instruction* sole_definition(const ir::Operand& operand) const;
    u32 index_of(const ir::Instruction* instruction) const {
        return static_cast<u32>(instruction - function_.instructions.data());
    }
    bool is_free(const ir::Instruction& instruction) const;
    bool fuses_into(const ir::Instruction& producer, const ir::Instruction& consumer) const;
    void fuse(u32 index);
    void coalesce(u32 index);
    unsigned low_zeros(const ir::Operand& operand, unsigned depth) const;

    const ir::Kernel& kernel_;
    const ir::Function& function_;
    std::vector<std::vector<const ir::Instruction*>> definitions_;
    std::vector<std::vector<const ir::Instruction*>> uses_;
    std::vector<bool> folded_;
    std::vector<bool> has_fused_;
    std::vector<const ir::Instruction*> products_;
    std::vector<u32> coalesced_;
};

}  // namespace simt::assembler
