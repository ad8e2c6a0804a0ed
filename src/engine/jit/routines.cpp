// A code's steps in order, with the branches that all lanes take alike.
#include <deque>
#include <set>

#include "engine/exec/progress.hpp"
#include "engine/jit/assembler.hpp"

namespace simt::engine {
namespace {

using jit::Assembler;
using jit::Label;

/// Past this, writing the code takes longer than most launches do.
constexpr std::size_t kMostSteps = 20'000;

struct Entry {
    JitCode* pointer;
    std::size_t offset;
};

class FunctionWriter {
public:
    FunctionWriter(Assembler& assembler, std::vector<Step>& steps)
        : a_(assembler), steps_(steps), starts_(steps.size()), exits_(steps.size()) {}

    void write(std::vector<Entry>& entries) {
        std::vector<bool> is_target(steps_.size());
        for (const Step& step : steps_) {
            if (step.target != nullptr) is_target[index_of(*step.target)] = true;
        }
        for (Step& step : steps_) {
            if (is_target[index_of(step)] ||
                (step.control == Control::Reconverge && step.compute == nullptr && !step.block_axis))
                a_.forget();
            const bool can_enter = a_.holds_nothing();
            const std::size_t offset = a_.getSize();
            a_.L(starts_[index_of(step)]);
            // A guarded step runs with lanes of its own.
            const bool is_guarded = &step != steps_.data() && (&step)[-1].control == Control::Guard;
            if (is_guarded || !write(step)) {
                a_.give_up(step);
                a_.forget();
            } else if (can_enter) {
                entries.push_back({&step.jit[a_.is_partial ? 1 : 0], offset});
            }
        }
        for (const Step* step : exiting_) {
            a_.L(exits_[index_of(*step)]);
            a_.give_up(*step);
        }
    }

private:
    std::size_t index_of(const Step& step) const { return static_cast<std::size_t>(&step - steps_.data()); }
    Xbyak::Address state(std::size_t field) const { return a_.ptr[a_.state + field]; }

    const Label& exit_at(const Step& step) {
        exiting_.insert(&step);
        return exits_[index_of(step)];
    }

    bool write(const Step& step) {
        if (step.starts_indexing && write_access(a_, (&step)[kIndexingSteps], exit_at(step), &step)) {
            a_.jmp(starts_[index_of(step) + kIndexingSteps + 1]);
            left_to_interpreter_ = kIndexingSteps;
            return true;
        }
        if (left_to_interpreter_ > 0) {
            --left_to_interpreter_;
            return false;
        }
        if (step.compute != nullptr) return write_arithmetic(a_, step);
        if (step.is_plain_access) return write_access(a_, step, exit_at(step));
        if (step.block_axis) return write_block_position(step);
        if (step.action != nullptr) return false;
        if (step.control == Control::Branch) write_branch(step);
        if (step.control == Control::Reconverge) {
            a_.mov(a_.rax, reinterpret_cast<std::size_t>(&step));
            a_.cmp(a_.rax, state(offsetof(JitState, reconvergence)));
            a_.je(exit_at(step));
        }
        return step.control == Control::Branch || step.control == Control::Reconverge;
    }

    bool write_block_position(const Step& step) {
        const isa::Slot slot = step.arguments.slots[0];
        const int first = a_.make_room({});
        for (int chunk = 0; chunk < jit::kChunks; ++chunk) {
            const jit::Ymm value(first + chunk);
            a_.vbroadcastss(value, state(offsetof(JitState, block_position) + *step.block_axis * sizeof(u32)));
            a_.put(step, a_.place(slot, a_.r11), chunk, value, false);
        }
        a_.now_holds(first, slot);
        return true;
    }

    void write_branch(const Step& step) {
        a_.forget();
        const Label& exit = exit_at(step);
        Label untaken;
        a_.mov(a_.eax, a_.ptr[a_.place(step.guard, a_.rax)]);
        if (step.guard_flip != 0) a_.not_(a_.eax);
        a_.and_(a_.eax, a_.lanes);
        a_.jz(untaken);
        a_.cmp(a_.eax, a_.lanes);
        a_.jne(exit);
        if (step.target <= &step) {
            // As Warp::tick(), which the interpreter calls itself for the last iteration of a turn.
            a_.mov(a_.rax, state(offsetof(JitState, ticks)));
            a_.inc(a_.rax);
            a_.cmp(a_.rax, state(offsetof(JitState, turn_end)));
            a_.jae(exit);
            a_.mov(a_.rcx, state(offsetof(JitState, spin_evidence)));
            a_.cmp(a_.dword[a_.rcx], SpinDetector::kEnough);
            a_.jae(exit);
            a_.mov(state(offsetof(JitState, ticks)), a_.rax);
        }
        a_.jmp(starts_[index_of(*step.target)]);
        a_.L(untaken);
    }

    Assembler& a_;
    std::vector<Step>& steps_;
    std::deque<Label> starts_;
    std::deque<Label> exits_;
    std::set<const Step*> exiting_;
    std::size_t left_to_interpreter_ = 0;  ///< Of the steps that follow.
};

}  // namespace

const bool kHasJit = true;

std::shared_ptr<void> generate_jit_code(std::span<CompiledFunction> functions) try {
    const auto assembler = std::make_shared<Assembler>();
    std::vector<Entry> entries;
    std::size_t steps = 0;
    for (CompiledFunction& code : functions) {
        if ((steps += code.steps.size()) > kMostSteps) break;
        for (const bool is_partial : {false, true}) {
            assembler->is_partial = is_partial;
            assembler->forget();
            FunctionWriter(*assembler, code.steps).write(entries);
        }
    }
    assembler->finish();
    for (const auto& [pointer, offset] : entries) *pointer = std::bit_cast<JitCode>(assembler->getCode() + offset);
    return assembler;
} catch (const Xbyak::Error& error) {
    if (error == Xbyak::ERR_CANT_PROTECT || error == Xbyak::ERR_CANT_ALLOC) return nullptr;  // The system forbids it.
    throw;
}

}  // namespace simt::engine
