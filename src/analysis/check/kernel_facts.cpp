#include "analysis/check/kernel_facts.hpp"

namespace simt::analysis {
namespace {

using isa::Operation;

/// The loads of a loop that read the same address each time round, if it writes no memory and branches on what it
/// reads.
std::vector<u32> polling_loads(const ir::Function& function, u32 first, u32 last) {
    const auto body = std::span(function.instructions).subspan(first, last + 1 - first);
    std::set<u32> varying;
    for (const ir::Instruction& instruction : body) {
        const Operation operation = instruction.operation();
        if (operation == Operation::Store || operation == Operation::Atomic || operation == Operation::Barrier)
            return {};
        for (const ir::Operand& result : instruction.results) {
            if (result.is_register()) varying.insert(result.index);
        }
    }
    std::set<u32> loaded;
    std::vector<u32> loads;
    bool branches_on_load = false;
    // Twice round, since the test may stand before the load.
    for (u32 step = 0; step < 2 * body.size(); ++step) {
        const u32 index = first + step % static_cast<u32>(body.size());
        const ir::Instruction& instruction = function.instructions[index];
        bool varies = false;
        bool is_loaded = false;
        instruction.for_each_input([&](const ir::Operand& input) {
            varies |= input.is_register() && varying.contains(input.index);
            is_loaded |= input.is_register() && loaded.contains(input.index);
        });
        if (instruction.operation() == Operation::Load && !varies) loads.push_back(index);
        is_loaded |= !loads.empty() && loads.back() == index;
        branches_on_load |= is_loaded && instruction.operation() == Operation::Branch;
        for (const ir::Operand& result : instruction.results) {
            if (result.is_register() && !varies && !is_loaded) varying.erase(result.index);
            if (result.is_register() && is_loaded) loaded.insert(result.index);
        }
    }
    return branches_on_load ? loads : std::vector<u32>();
}

}  // namespace

KernelFacts::KernelFacts(const LineTable& table) : lines(table), arrays(table.kernel()) {
    for (const ir::Function& function : table.kernel().functions) {
        std::vector<bool>& is_read = is_read_.emplace_back(function.registers.size());
        for (const ir::Instruction& instruction : function.instructions) {
            const auto index = static_cast<u32>(&instruction - function.instructions.data());
            if (instruction.operation() == Operation::Branch && instruction.targets[0] <= index) {
                for (const u32 load : polling_loads(function, instruction.targets[0], index))
                    polling_.insert({static_cast<u32>(is_read_.size() - 1), load});
            }
            has_barriers_ |= instruction.operation() == isa::Operation::Barrier;
            instruction.for_each_input([&](const ir::Operand& input) {
                if (input.is_register()) is_read[input.index] = true;
            });
        }
    }
}

bool KernelFacts::is_result_used(const engine::WarpEvent& event) const {
    return std::ranges::any_of(event.instruction().results, [&](const ir::Operand& result) {
        return result.is_register() && is_read_[event.frame->code->index][result.index];
    });
}

}  // namespace simt::analysis
