#include "engine/compile/announcements.hpp"

#include "engine/exec/block.hpp"

namespace simt::engine {
namespace {

using device::AccessStyle;
using ir::Space;
using isa::Operation;
using isa::Registers;

template <auto Event>
void announce(const Step& step, Warp& warp, Registers /*registers*/, Mask active) {
    warp.block().announce(Event, warp.event(step, active));
}

void announce_run(const Step& step, Warp& warp, Registers /*registers*/, Mask active) {
    warp.block().announce(&Observer::on_instructions, warp.event(step, active), static_cast<u32>(step.immediate));
}

void announce_guarded_branch(const Step& step, Warp& warp, Registers registers, Mask active) {
    warp.block().announce(&Observer::on_branch, warp.event(step, active), step.passing(registers, active));
}

void announce_indirect_branch(const Step& step, Warp& warp, Registers registers, Mask active) {
    const std::vector<u32>& targets = step.instruction->targets;
    const auto destination = [&](unsigned lane) -> u64 {
        if (targets.empty()) return step.details->arguments.back().slot.in<u64>(registers)[lane];
        const u32 index = step.arguments.slots[0].in<u32>(registers)[lane];
        return index < targets.size() ? targets[index] : ~u64{0};
    };
    const u64 first = destination(isa::first_lane(active));
    const Mask apart = isa::lanes_where(active, [&](unsigned lane) { return destination(lane) != first; });
    warp.block().announce(&Observer::on_branch, warp.event(step, active), apart);
}

void announce_select(const Step& step, Warp& warp, Registers /*registers*/, Mask active) {
    const WarpEvent event = warp.event(step, active);
    warp.block().announce(&Observer::on_select, event, *event.source<Mask>(2) & active);
}

[[gnu::noinline]] void announce_by_space(Block& block, const WarpEvent& event, device::WarpAccess& access) {
    for (Mask rest = event.active; rest != 0; rest &= ~access.mask) {
        const Space space = space_of(access.addresses[isa::first_lane(rest)]);
        access.mask = isa::lanes_where(rest, [&](unsigned lane) { return space_of(access.addresses[lane]) == space; });
        if (space == Space::Parameter || (space == Space::Local && !block.program().events.has_all_accesses()))
            continue;
        if (space != Space::Global) {
            for (const unsigned lane : isa::Lanes(access.mask)) access.addresses[lane] -= window_of(space);
        }
        block.announce(&Observer::on_access, event, space, access);
    }
}

template <class A, AccessStyle Style>
[[gnu::always_inline]] inline void announce_access(const Step& step, Warp& warp, Registers /*registers*/, Mask active) {
    Block& block = warp.block();
    const WarpEvent event = warp.event(step, active);
    device::WarpAccess access;
    access.style = Style;
    access.width = ir::access_bytes(*step.instruction);
    access.mask = active;
    const A* const addresses = event.source<A>(0);
    const u64 displacement = step.immediate + (step.in_frame ? kFirstLocalAddress + warp.frame().local_begin : 0);
    const Space named = step.instruction->space;
    const u64 kept = named == Space::Generic || named == Space::Global ? ~A{0} : ~u32{0};
    for (unsigned lane = 0; lane < kWarpSize; ++lane) access.addresses[lane] = (addresses[lane] + displacement) & kept;
    named == Space::Generic ? announce_by_space(block, event, access)
                            : block.announce(&Observer::on_access, event, named, access);
}

/// What the assembler makes of an atomic on shared memory.
AccessStyle atomic_style(const ir::Instruction& atomic, bool result_is_used) {
    using enum isa::AtomicOp;
    const isa::AtomicOp operation = atomic.form->atomic;
    const isa::Type type = atomic.modifiers.last_type;
    if (operation == Exchange || operation == Arrive) return AccessStyle::Atomic;
    if (operation == CompareAndSwap || isa::is_float(type) || isa::bits_of(type) > 32)
        return AccessStyle::CompareAndSwap;
    const ir::Operand& operand = atomic.sources[1];
    const bool adds_one = operation == Add && operand.kind == ir::Operand::Kind::Constant && operand.value == 1;
    return adds_one && !result_is_used ? AccessStyle::Increment : AccessStyle::Atomic;
}

template <class A>
isa::PerUnit<Action> access_announcer(const ir::Instruction& access, bool result_is_used) {
    if (access.operation() == Operation::Load) return isa::for_each_unit<&announce_access<A, AccessStyle::Load>>();
    if (access.operation() == Operation::Store) return isa::for_each_unit<&announce_access<A, AccessStyle::Store>>();
    const AccessStyle style = atomic_style(access, result_is_used);
    if (style == AccessStyle::Increment) return isa::for_each_unit<&announce_access<A, AccessStyle::Increment>>();
    return style == AccessStyle::CompareAndSwap ? isa::for_each_unit<&announce_access<A, AccessStyle::CompareAndSwap>>()
                                                : isa::for_each_unit<&announce_access<A, AccessStyle::Atomic>>();
}

bool has_announced_access(const ir::Instruction& instruction, Events events) {
    if (!ir::is_access(instruction) || instruction.space == Space::Parameter) return false;
    return events.has_all_accesses() || (instruction.space != Space::Local && instruction.space != Space::Constant);
}

bool is_select(const ir::Instruction& instruction) { return instruction.primitive() == isa::Primitive::Select; }

/// A step that sees the operands and the guard of another.
Step alongside(Step step, Action action) {
    step.compute = nullptr;
    step.action = action;
    step.is_plain_access = false;
    step.block_axis.reset();
    step.control = Control::Reconverge;
    return step;
}

}  // namespace

u64 WarpEvent::value(std::size_t index, unsigned lane) const {
    const isa::Type type = instruction().sources[index].type;
    switch (isa::storage_of(type)) {
        case isa::Storage::Predicate: return *source<Mask>(index) >> lane & 1;
        case isa::Storage::Narrow: return source<u32>(index)[lane] & isa::low_bits(isa::bits_of(type));
        default: return source<u64>(index)[lane];
    }
}

bool is_announced(const ir::Instruction& instruction, Events events) {
    return events.values || (events.counts && is_select(instruction));
}

Step run_announcement(std::span<const ir::Instruction> run) {
    return {.action = announce_run,
            .immediate = std::ranges::count(run, false, &ir::Instruction::is_micro_op),
            .instruction = run.data()};
}

Step entry_announcement(const ir::Function& function) {
    return {.action = announce<&Observer::on_entry>, .instruction = function.instructions.data()};
}

std::vector<Step> guard_announcements(const Step& test, Events events) {
    std::vector<Step> steps;
    if (events.values) steps.push_back(alongside(test, announce<&Observer::on_guard>));
    if (events.any() && isa::is_jump(test.instruction->operation()))
        steps.push_back(alongside(test, announce_guarded_branch));
    return steps;
}

std::vector<Step> work_announcements(const Step& work, Events events, bool result_is_used, isa::VectorUnit unit) {
    if (!events.any()) return {};
    const ir::Instruction& instruction = *work.instruction;
    std::vector<Step> steps;
    const auto add = [&](Action action) { steps.push_back(alongside(work, action)); };
    if (events.values) add(announce<&Observer::on_instruction>);
    if (events.counts && is_select(instruction)) add(announce_select);
    if (instruction.operation() == Operation::IndexedBranch || instruction.callee.kind == ir::Callee::Kind::Indirect)
        add(announce_indirect_branch);
    if (has_announced_access(instruction, events)) {
        const bool is_wide = isa::bits_of(instruction.sources[0].type) == 64 || work.in_frame;
        add((is_wide ? access_announcer<u64> : access_announcer<u32>)(instruction, result_is_used)[unit]);
    }
    return steps;
}

}  // namespace simt::engine
