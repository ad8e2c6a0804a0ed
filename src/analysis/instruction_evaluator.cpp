#include "analysis/instruction_evaluator.hpp"

namespace simt::analysis {
namespace {

bool is_wide(const ir::Operand& operand) { return isa::storage_of(operand.type) == isa::Storage::Wide; }

}  // namespace

InstructionEvaluator::InstructionEvaluator(const ir::Instruction& instruction)
    : instruction_(instruction), operands_(instruction.results.size() + instruction.sources.size()) {}

void InstructionEvaluator::set_source(std::size_t index, unsigned lane, u64 value) {
    const isa::Slot slot = isa::Slot::fixed(&operands_[instruction_.results.size() + index]);
    if (is_wide(instruction_.sources[index])) {
        slot.in<u64>({})[lane] = value;
    } else {
        slot.in<u32>({})[lane] = static_cast<u32>(value);
    }
}

void InstructionEvaluator::run(isa::Mask lanes) {
    std::vector<isa::Slot> slots;
    for (const engine::ConstantLanes& operand : operands_) slots.push_back(isa::Slot::fixed(&operand));
    instruction_.form->handler[isa::VectorUnit::Baseline](
        {.slots = slots.data(), .modifiers = instruction_.modifiers, .form = instruction_.form}, {}, lanes);
}

u64 InstructionEvaluator::result(std::size_t index, unsigned lane) const {
    const isa::Slot slot = isa::Slot::fixed(&operands_[index]);
    const ir::Operand& operand = instruction_.results[index];
    return is_wide(operand) ? slot.in<u64>({})[lane]
                            : slot.in<u32>({})[lane] & isa::low_bits(isa::bits_of(operand.type));
}

std::array<u8, kWarpSize> shuffle_sources(std::span<const engine::WarpEvent> events) {
    InstructionEvaluator evaluator(events[0].instruction());
    isa::Mask group = 0;
    for (const engine::WarpEvent& event : events) {
        group |= event.active;
        for (const unsigned lane : isa::Lanes(event.active)) {
            // Shuffle each lane's number plus one, so that a result of 0 means an absent lane.
            evaluator.set_source(0, lane, lane + 1);
            for (const std::size_t control : {1U, 2U})
                evaluator.set_source(control, lane, event.source<u32>(control)[lane]);
        }
    }
    evaluator.run(group);
    std::array<u8, kWarpSize> sources{};
    for (const unsigned lane : isa::Lanes(group)) {
        const u64 received = evaluator.result(0, lane);
        sources[lane] = static_cast<u8>(received == 0 ? kWarpSize : received - 1);
    }
    return sources;
}

}  // namespace simt::analysis
