// Composite instructions, which lowering spells out in plain ones, so that the engine and the analyses need to know
// only loads, stores and atomics.
#pragma once

#include <functional>

#include "ir/lower/operands.hpp"

namespace simt::ir {

/// Appends the parts of one instruction to its function.
class Expander {
public:
    using LookUp = std::function<const isa::Match&(const std::string& opcode)>;
    using Operands = std::vector<Operand>;
    using Width = OperandResolver::Width;

    struct Place {
        Space space = Space::Generic;
        Operand base;
        s64 offset = 0;

        Place operator+(s64 bytes) const { return {space, base, offset + bytes}; }
    };

    Expander(OperandResolver& operands, Function& function, LookUp look_up, Instruction whole)
        : operands_(operands), function_(function), look_up_(std::move(look_up)), whole_(std::move(whole)) {}

    // The instruction as it was written. These throw a Failure for operands that do not fit.
    const Instruction& whole() const { return whole_; }
    const Culprit& culprit() const { return operands_.culprit(); }
    bool says(std::string_view word) const;
    std::size_t operand_count() const { return whole_.text->operands.size(); }
    const ptx::Operand& written(std::size_t index) const;
    bool is_predicate(std::size_t index) const;
    Operand source(std::size_t index, isa::Type type) { return sources(written(index), type, 1)[0]; }
    Operand result(std::size_t index, isa::Type type) { return results(written(index), type, 1)[0]; }
    Operands sources(const ptx::Operand& list, isa::Type type, std::size_t count, Width width = Width::Exact);
    Operands results(const ptx::Operand& list, isa::Type type, std::size_t count, Width width = Width::Exact);
    /// In the state space of that name, or by default in the one that the instruction names.
    Place place(std::size_t index, std::string_view space = {});

    static Operand constant(u64 value) { return {.kind = Operand::Kind::Constant, .value = value}; }
    static Operand special(Special which) { return {.kind = Operand::Kind::Special, .index = static_cast<u32>(which)}; }
    Operand temporary(isa::Type type);
    Operands temporaries(isa::Type type, std::size_t count);

    /// The reference lasts until the next part is added.
    Instruction& add(const std::string& opcode, Operands results, Operands sources);
    /// Adds an instruction with one result, and returns that.
    Operand value(const std::string& opcode, Operands sources);
    /// `opcode` names no space.
    Instruction& access(const std::string& opcode, Place place, Operands results, Operands sources);
    Instruction& load(isa::Type type, Place place, Operands results);
    Instruction& store(isa::Type type, Place place, Operands values);

    /// Where the next part will be.
    u32 next() const { return static_cast<u32>(function_.instructions.size()); }
    void branch(Operand condition, u32 target);

private:
    std::vector<ptx::Operand> scalars(const ptx::Operand& list, std::size_t count) const;

    OperandResolver& operands_;
    Function& function_;
    const LookUp look_up_;
    const Instruction whole_;
};

inline Operand negated(Operand predicate) {
    predicate.negated = !predicate.negated;
    return predicate;
}

// Each does the instructions of its file's family.
void spell_out_matrix_access(Expander& parts);
void spell_out_copy(Expander& parts);
void spell_out_memory_barrier(Expander& parts);
void spell_out_texture_access(Expander& parts);

/// Chooses among those, and does the few others.
void spell_out(Expander& parts);

}  // namespace simt::ir
