#include "analysis/check/kernel_facts.hpp"

namespace simt::analysis {

KernelFacts::KernelFacts(const LineTable& table)
    : lines(table), arrays(table.kernel()), polling_loads(table.kernel()), unused_loads(table.kernel()) {
    for (const ir::Function& function : table.kernel().functions) {
        std::vector<bool>& is_read = is_read_.emplace_back(function.registers.size());
        for (const ir::Instruction& instruction : function.instructions) {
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
