#include "analysis/check/polling_loops.hpp"

#include <utility>

#include "analysis/check/inlined_code.hpp"
#include "analysis/check/scope.hpp"

namespace simt::analysis {
namespace {

using Statement = InlinedCode::Statement;
using Kind = Statement::Kind;

bool is_strong_load(const ir::Instruction& instruction) {
    return instruction.operation() == isa::Operation::Load && scope_of(instruction) != Scope::None;
}

bool is_strong_load(const Statement& statement) {
    return statement.kind == Kind::Load && is_strong_load(*statement.instruction);
}

/// For each function, whether it or anything that it calls directly has a strong load. Most have none.
std::vector<bool> functions_with_strong_loads(const ir::Kernel& kernel) {
    std::vector<bool> found(kernel.functions.size());
    const auto has_one = [&](const ir::Instruction& instruction) {
        return is_strong_load(instruction) || (is_direct_call(instruction) && found[instruction.callee.function]);
    };
    for (bool changed = true; std::exchange(changed, false);) {
        for (std::size_t i = found.size(); i-- > 0;) {
            if (!found[i] && std::ranges::any_of(kernel.functions[i].instructions, has_one)) found[i] = changed = true;
        }
    }
    return found;
}

/// Whether the branch at `index` is a plain `if` whose sides both come together again by statement `last`.
bool reconverges_within(const Statement& branch, u32 index, u32 last) {
    const auto stays_inside = [&](u32 target) { return target > index && target <= branch.reconvergence; };
    return branch.reconvergence <= last && std::ranges::all_of(branch.targets, stays_inside);
}

/// The polling loads of the loop from statement `first` to the backward branch at `last`. None if it is another kind
/// of loop.
std::vector<u32> polling_loads(const InlinedCode& code, u32 first, u32 last) {
    const auto body = std::span(code.statements).subspan(first, last + 1 - first);
    const auto has_effect = [](const Statement& each) {
        return each.kind == Kind::Store || each.kind == Kind::SideEffect;
    };
    if (std::ranges::any_of(body, has_effect)) return {};

    // A variable that the loop assigns varies between iterations, until it is recomputed from ones that do not.
    std::vector<bool> varies(code.variable_count);
    for (const Statement& statement : body) {
        for (const u32 output : statement.outputs) varies[output] = true;
    }
    std::vector<bool> depends_on_flag(code.variable_count);
    std::vector<u32> loads;
    bool exit_depends_on_flag = false;
    // Go round twice, since the loop's test may come before its load.
    for (int iteration = 0; iteration < 2; ++iteration) {
        u32 controlled_until = 0;  // Statements before this are control-dependent on a flag.
        for (u32 index = first; index <= last; ++index) {
            const Statement& statement = code.statements[index];
            const auto any_input = [&](const std::vector<bool>& set) {
                return std::ranges::any_of(statement.inputs, [&](u32 input) { return set[input]; });
            };
            const bool inputs_vary = any_input(varies);
            const bool polls = is_strong_load(statement) && !inputs_vary;
            const bool is_dependent = polls || any_input(depends_on_flag) || index < controlled_until;
            if (polls) loads.push_back(index);
            for (const u32 output : statement.outputs) {
                varies[output] = inputs_vary || polls;
                if (is_dependent) depends_on_flag[output] = true;
            }
            if (statement.kind != Kind::Branch || !is_dependent) continue;
            if (!reconverges_within(statement, index, last)) {
                exit_depends_on_flag = true;
            } else {
                controlled_until = std::max(controlled_until, statement.reconvergence);
            }
        }
    }
    return exit_depends_on_flag ? loads : std::vector<u32>();
}

}  // namespace

PollingLoads::PollingLoads(const ir::Kernel& kernel) {
    // A loop is examined again within each function that it can be inlined into, since only a caller knows whether a
    // pointer argument refers to the thread's own stack.
    const std::vector<bool> is_candidate = functions_with_strong_loads(kernel);
    for (u32 function = 0; function < kernel.functions.size(); ++function) {
        if (!is_candidate[function]) continue;
        const InlinedCode code(kernel, function);
        for (u32 last = 0; last < code.statements.size(); ++last) {
            for (const u32 first : code.statements[last].targets) {
                if (first > last) continue;
                for (const u32 load : polling_loads(code, first, last)) {
                    const Statement& statement = code.statements[load];
                    call_chains_[statement.at].insert(code.call_chains[statement.call_chain]);
                }
            }
        }
    }
}

bool PollingLoads::contains(const engine::WarpEvent& load) const {
    const auto chains = call_chains_.find(load.at());
    if (chains == call_chains_.end()) return false;
    return std::ranges::any_of(chains->second, [&](const std::vector<engine::CodePoint>& chain) {
        const engine::Frame* frame = load.frame;
        for (const engine::CodePoint call : chain) {
            if (frame->caller == nullptr || engine::point_of(*frame->caller, *frame->call) != call) return false;
            frame = frame->caller;
        }
        return true;
    });
}

}  // namespace simt::analysis
