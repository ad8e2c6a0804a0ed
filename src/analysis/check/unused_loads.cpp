#include "analysis/check/unused_loads.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <utility>

#include "analysis/check/scope.hpp"
#include "analysis/instruction_evaluator.hpp"

namespace simt::analysis {
namespace {

using isa::Operation;
using Threads = UnusedLoads::Threads;

constexpr u32 kThreads = Threads().size();
/// The longest chain of instructions that is followed back from a guard.
constexpr u32 kMaxDepth = 16;

/// Evaluates the predicates that depend only on %tid.x and constants.
class Guards {
public:
    explicit Guards(const ir::Function& function) : definitions_(function.registers.size()) {
        for (const ir::Instruction& instruction : function.instructions) {
            for (const ir::Operand& result : instruction.results) {
                if (result.is_register()) definitions_[result.index].push_back(&instruction);
            }
        }
    }

    /// The threads in which the predicate may be true.
    Threads may_hold(const ir::Operand& predicate, u32 depth = 0) {
        Threads threads = Threads().set();
        if (!predicate.is_register() || predicate.negated || depth == kMaxDepth) return threads;
        if (const auto known = may_hold_.find(predicate.index); known != may_hold_.end()) return known->second;
        const ir::Instruction* const definition = definition_of(predicate);
        if (definition != nullptr && definition->primitive() == isa::Primitive::And) {
            for (const ir::Operand& source : definition->sources) threads &= may_hold(source, depth + 1);
        } else if (const Values values = evaluate(predicate, 0)) {
            for (u32 thread = 0; thread < kThreads; ++thread) threads[thread] = (*values)[thread] != 0;
        }
        return may_hold_[predicate.index] = threads;
    }

private:
    /// A value for each thread, if it is known.
    using Values = std::optional<std::vector<u64>>;

    /// Null unless one simple instruction alone assigns the register.
    const ir::Instruction* definition_of(const ir::Operand& operand) const {
        if (!operand.is_register() || definitions_[operand.index].size() != 1) return nullptr;
        const ir::Instruction* const only = definitions_[operand.index][0];
        return !only->guard && only->primitive() != isa::Primitive::None && only->results.size() == 1 ? only : nullptr;
    }

    Values evaluate(const ir::Operand& operand, u32 depth) {
        if (operand.negated || depth == kMaxDepth) return std::nullopt;
        if (operand.kind == ir::Operand::Kind::Constant) return std::vector<u64>(kThreads, operand.value);
        if (operand.kind == ir::Operand::Kind::Special &&
            static_cast<ir::Special>(operand.index) == ir::Special::TidX) {
            std::vector<u64> indices(kThreads);
            for (u32 thread = 0; thread < kThreads; ++thread) indices[thread] = thread;
            return indices;
        }
        const ir::Instruction* const definition = definition_of(operand);
        if (definition == nullptr) return std::nullopt;
        if (const auto known = values_.find(operand.index); known != values_.end()) return known->second;
        return values_[operand.index] = execute(*definition, depth + 1);
    }

    Values execute(const ir::Instruction& instruction, u32 depth) {
        std::vector<std::vector<u64>> sources;
        for (const ir::Operand& source : instruction.sources) {
            Values values = evaluate(source, depth);
            if (!values) return std::nullopt;
            sources.push_back(std::move(*values));
        }
        InstructionEvaluator evaluator(instruction);
        std::vector<u64> results(kThreads);
        for (u32 first = 0; first < kThreads; first += kWarpSize) {
            for (std::size_t i = 0; i < sources.size(); ++i) {
                for (unsigned lane = 0; lane < kWarpSize; ++lane)
                    evaluator.set_source(i, lane, sources[i][first + lane]);
            }
            evaluator.run(~isa::Mask{0});
            for (unsigned lane = 0; lane < kWarpSize; ++lane) results[first + lane] = evaluator.result(0, lane);
        }
        return results;
    }

    std::vector<std::vector<const ir::Instruction*>> definitions_;  ///< By register, as are the next two.
    std::unordered_map<u32, Values> values_;
    std::unordered_map<u32, Threads> may_hold_;
};

Threads whole_warps(const Threads& threads) {
    Threads warps;
    for (Threads warp(~isa::Mask{0}); warp.any(); warp <<= kWarpSize) {
        if ((threads & warp).any()) warps |= warp;
    }
    return warps;
}

Threads need_results(const ir::Instruction& instruction, const std::vector<Threads>& live) {
    Threads threads;
    for (const ir::Operand& result : instruction.results) {
        if (result.is_register()) threads |= live[result.index];
    }
    return threads;
}

Threads need_sources(const ir::Instruction& instruction, const std::vector<Threads>& live, Guards& guards) {
    if (instruction.form->builtin == isa::Builtin::None && !instruction.results.empty()) {
        if (instruction.operation() == Operation::Compute) return need_results(instruction, live);
        if (instruction.operation() == Operation::Collective) return whole_warps(need_results(instruction, live));
    }
    return instruction.guard ? guards.may_hold(*instruction.guard) : Threads().set();
}

/// For each register, the threads in which its value may have an effect.
std::vector<Threads> live_threads(const ir::Function& function) {
    Guards guards(function);
    std::vector<Threads> live(function.registers.size());
    for (bool changed = true; std::exchange(changed, false);) {
        const auto add = [&](const ir::Operand& operand, const Threads& threads) {
            if (!operand.is_register() || (threads & ~live[operand.index]).none()) return;
            live[operand.index] |= threads;
            changed = true;
        };
        for (std::size_t i = function.instructions.size(); i-- > 0;) {
            const ir::Instruction& instruction = function.instructions[i];
            const Threads threads = need_sources(instruction, live, guards);
            for (const ir::Operand& source : instruction.sources) add(source, threads);
            if (instruction.guard) add(*instruction.guard, Threads().set());
        }
    }
    return live;
}

bool is_guarded_write(const ir::Instruction& instruction) {
    return instruction.guard && ir::is_access(instruction) && instruction.operation() != Operation::Load;
}

}  // namespace

UnusedLoads::UnusedLoads(const ir::Kernel& kernel) {
    const ir::Function& function = kernel.entry();
    if (std::ranges::none_of(function.instructions, is_guarded_write)) return;
    const std::vector<Threads> live = live_threads(function);
    for (u32 i = 0; i < function.instructions.size(); ++i) {
        const ir::Instruction& instruction = function.instructions[i];
        if (instruction.operation() != Operation::Load || scope_of(instruction) != Scope::None) continue;
        // A load that no thread uses was written for its own sake, so its races are still reported.
        if (const Threads users = need_results(instruction, live); users.any() && !users.all())
            unused_[{.function = 0, .instruction = i}] = ~users;
    }
}

isa::Mask UnusedLoads::lanes(const engine::WarpEvent& event) const {
    const auto found = unused_.find(event.at());
    if (found == unused_.end()) return 0;
    return static_cast<isa::Mask>((found->second >> event.thread(0) & Threads(~isa::Mask{0})).to_ulong());
}

}  // namespace simt::analysis
