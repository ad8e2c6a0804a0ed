#include "analysis/lineage/branch_region.hpp"

#include "ir/analysis/control_flow.hpp"

namespace simt::analysis {

BranchRegion::BranchRegion(const KernelFacts& facts, engine::CodePoint branch) {
    const std::vector<ir::Instruction>& instructions = facts.lines.kernel().functions[branch.function].instructions;
    std::vector<bool> seen(instructions.size());
    if (const std::optional<u32> reconvergence = instructions[branch.instruction].reconvergence)
        seen[*reconvergence] = true;
    for (std::vector<u32> worklist{branch.instruction}; !worklist.empty();) {
        const u32 index = worklist.back();
        worklist.pop_back();
        if (index == instructions.size() || seen[index]) continue;
        seen[index] = true;
        const ir::Instruction& instruction = instructions[index];
        worklist.insert(worklist.end(), instruction.targets.begin(), instruction.targets.end());
        if (instruction.guard || (instruction.targets.empty() && !ir::leaves_function(instruction)))
            worklist.push_back(index + 1);

        may_leave |=
            instruction.operation() == isa::Operation::Return || instruction.operation() == isa::Operation::Exit;
        registers.insert(registers.end(), instruction.results.begin(), instruction.results.end());
        const ir::Array* const array = facts.arrays.accessed_by(branch.function, index);
        if (array != nullptr && array->space == ir::Space::Shared && instruction.operation() != isa::Operation::Load)
            shared_arrays.push_back(array);
    }
}

}  // namespace simt::analysis
