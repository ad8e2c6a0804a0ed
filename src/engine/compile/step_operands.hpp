#pragma once

#include <map>

#include "engine/compile/program.hpp"
#include "ir/analysis/slots.hpp"

namespace simt::engine {

/// The constants of one program, each stored once.
class ConstantPool {
public:
    explicit ConstantPool(Program& program) : program_(program) {}

    isa::Slot slot(isa::Storage storage, u64 value);

private:
    Program& program_;
    std::map<std::pair<isa::Storage, u64>, isa::Slot> slots_;
};

/// Finds the slots of one function's operands. A handler sees plain slots of the width it expects: whatever else PTX
/// allows (`!p`, a special register, a wider register) goes through a scratch slot, with a step before or after.
class StepOperands {
public:
    StepOperands(Program& program, ConstantPool& constants, const ir::Schedule& schedule, isa::VectorUnit unit);

    /// Starts on an instruction, whose added steps will point at `plain`.
    void begin(const ir::Instruction& plain);
    isa::Slot source(const ir::Operand& operand);
    isa::Slot result(const ir::Operand& operand);
    /// Of `array[index]`, worked out by kIndexingSteps steps before.
    isa::Slot element_address(const ir::Operand& array, const ir::Operand& index, const ir::Operand& size);
    Place place(const ir::Operand& operand);
    /// Whether idle lanes of all the results may be overwritten.
    bool are_temporary(const std::vector<ir::Operand>& results) const;

    /// The address of a variable, or of a local of the kernel itself, whose frame is always in the same place.
    std::optional<u64> fixed_value(const ir::Operand& operand) const;

    /// A step for a row of the table that PTX did not ask for in so many words.
    Step table_step(const isa::Mnemonic& mnemonic, std::vector<isa::Slot> slots);
    Step action_step(Action action, s64 immediate, std::vector<isa::Slot> slots);
    /// Sets `result` to a special register, or to the address of a device function's local.
    Step read_step(const ir::Operand& operand, isa::Slot result);
    const isa::Slot* keep(std::vector<isa::Slot> slots);

    const ir::SlotPlan& plan() const { return plan_; }

    std::vector<Step> before;
    std::vector<Step> after;

private:
    isa::Slot register_slot(const ir::Operand& operand) const;
    bool is_in_wider_register(const ir::Operand& operand) const;
    isa::Slot scratch(isa::Storage storage);

    Program& program_;
    ConstantPool& constants_;
    const ir::Function& function_;
    const isa::VectorUnit unit_;
    ir::SlotPlan plan_;
    const ir::Instruction* plain_ = nullptr;
    std::map<isa::Storage, std::vector<u32>> scratch_slots_;
    std::map<isa::Storage, std::size_t> scratch_in_use_;
};

}  // namespace simt::engine
