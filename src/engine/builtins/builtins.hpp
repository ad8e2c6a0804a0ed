#pragma once

#include "engine/compile/program.hpp"

namespace simt::engine {

/// One lane's operands of an instruction, or of a call that the simulator serves.
class LaneOperands {
public:
    LaneOperands(const Step& step, isa::Registers registers, unsigned lane)
        : slots_(step.arguments.slots),
          results_(step.instruction->results.size()),
          registers_(registers),
          lane_(lane) {}

    template <class Bits>
    Bits source(std::size_t index) const {
        return slots_[results_ + index].in<Bits>(registers_)[lane_];
    }

    /// A call need not take its result.
    template <class Bits>
    void set(std::size_t index, Bits value) const {
        if (index < results_) slots_[index].in<Bits>(registers_)[lane_] = value;
    }

    void set_predicate(std::size_t index, bool value) const {
        isa::merge(*slots_[index].in<Mask>(registers_), value ? isa::kAllLanes : 0, isa::kLaneBit[lane_]);
    }

private:
    const isa::Slot* slots_;
    std::size_t results_;
    isa::Registers registers_;
    unsigned lane_;
};

Action builtin_action(isa::Builtin builtin);

// What that chooses among, each in the file of its name:
void use_texture(const Step& step, Warp& warp, isa::Registers registers, Mask active);
void call_device_runtime(const Step& step, Warp& warp, isa::Registers registers, Mask active);

}  // namespace simt::engine
