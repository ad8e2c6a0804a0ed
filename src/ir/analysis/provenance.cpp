#include "ir/analysis/provenance.hpp"

#include <algorithm>
#include <utility>

namespace simt::ir {
namespace {

/// Whether a pointer among the sources is still a pointer in the result.
bool passes_pointers(const Instruction& instruction) {
    using enum isa::Primitive;
    const isa::Primitive primitive = instruction.primitive();
    return instruction.opcode() == isa::Opcode::Mov || primitive == Add || primitive == Subtract ||
           primitive == Select || primitive == MultiplyAddWide ||
           instruction.operation() == isa::Operation::ConvertAddress;
}

}  // namespace

std::vector<u32> address_parameters(const Kernel& kernel, const Instruction& access) {
    const Function& function = kernel.entry();
    std::vector<bool> feeds_address(function.registers.size());
    bool changed = false;
    const auto follow = [&](const Operand& source) {
        if (!source.is_register() || isa::bits_of(source.type) != 64 || feeds_address[source.index]) return;
        feeds_address[source.index] = changed = true;
    };
    follow(access.sources.at(0));

    std::vector<u32> offsets;
    while (std::exchange(changed, false)) {
        for (auto instruction = function.instructions.rbegin(); instruction != function.instructions.rend();
             ++instruction) {
            for (u32 i = 0; i < instruction->results.size(); ++i) {
                const Operand& result = instruction->results[i];
                if (!result.is_register() || !feeds_address[result.index]) continue;
                if (passes_pointers(*instruction)) {
                    std::for_each(instruction->sources.begin(), instruction->sources.end(), follow);
                } else if (instruction->space == Space::Parameter &&
                           instruction->sources[0].kind == Operand::Kind::Variable) {
                    const Address start = kernel.variables[instruction->sources[0].index].address;
                    const auto offset =
                        static_cast<u32>(start + static_cast<u64>(instruction->offset) + i * sizeof(u64));
                    if (std::count(offsets.begin(), offsets.end(), offset) == 0) offsets.push_back(offset);
                }
            }
        }
    }
    return offsets;
}

}  // namespace simt::ir
