#include "ir/analysis/indexing.hpp"

#include <algorithm>
#include <map>

#include "ir/analysis/control_flow.hpp"

namespace simt::ir {
namespace {

using isa::Operation;

class Fuser {
public:
    explicit Fuser(OptimisedFunction& optimised)
        : optimised_(optimised),
          all_(optimised.function.instructions),
          definitions_(optimised.function.registers.size()),
          uses_(definitions_.size()),
          blocks_(all_.size()) {
        const ControlFlow flow(optimised.function);
        for (u32 block = 0; block < flow.size(); ++block)
            std::fill(&blocks_[flow.begin(block)], blocks_.data() + flow.end(block), block);
        for (u32 i = 0; i < all_.size(); ++i) {
            for (const Operand& result : all_[i].results) {
                if (result.is_register()) definitions_[result.index].push_back(i);
            }
            all_[i].for_each_input([&](const Operand& input) {
                if (input.is_register()) uses_[input.index].push_back(i);
            });
        }
    }

    void fuse(u32 product) {
        const Instruction& widening = all_[product];
        if (!is_sole_definition(product, isa::Primitive::MultiplyWide) ||
            isa::bits_of(widening.modifiers.last_type) != 32)
            return;
        const Operand index = widening.sources[0];
        const Operand size = widening.sources[1];
        constexpr u64 kLargestElement = 1 << 20;
        if (!index.is_register() || size.kind != Operand::Kind::Constant || size.value - 1 >= kLargestElement) return;
        const std::vector<u32>& sums = uses_[widening.results[0].index];
        if (!std::ranges::all_of(sums, [&](u32 sum) { return only_addresses(sum, product); })) return;

        optimised_.frequency[product] = Frequency::Never;
        for (const u32 sum : sums) {
            optimised_.frequency[sum] = Frequency::Never;
            for (const u32 access : uses_[all_[sum].results[0].index]) {
                std::vector<Operand>& sources = all_[access].sources;
                sources[0] = index;
                sources.insert(sources.end(), {*array_in(all_[sum]), size});
                optimised_.indexed.insert(access);
            }
        }
    }

private:
    /// Whether the instruction is an unguarded `primitive`, and the only definition of its result.
    bool is_sole_definition(u32 at, isa::Primitive primitive) const {
        const Instruction& instruction = all_[at];
        return instruction.primitive() == primitive && !instruction.guard &&
               optimised_.frequency[at] == Frequency::Always && instruction.results[0].is_register() &&
               definitions_[instruction.results[0].index].size() == 1;
    }

    /// Returns the source that is an array's base address: a variable, or a kernel argument whose load is hoisted.
    const Operand* array_in(const Instruction& sum) const {
        for (const Operand& source : sum.sources) {
            if (source.kind == Operand::Kind::Variable) return &source;
            if (!source.is_register() || definitions_[source.index].size() != 1) continue;
            const u32 definition = definitions_[source.index][0];
            if (optimised_.frequency[definition] == Frequency::Once && all_[definition].operation() == Operation::Load)
                return &source;
        }
        return nullptr;
    }

    /// Whether `sum` is used only as the address of unguarded loads and stores, with no change to the index between
    /// `product` and any of them.
    bool only_addresses(u32 sum, u32 product) const {
        if (!is_sole_definition(sum, isa::Primitive::Add) || sum < product || array_in(all_[sum]) == nullptr)
            return false;
        const u32 address = all_[sum].results[0].index;
        const auto is_address = [&](const Operand& source) { return source.is_register() && source.index == address; };
        return std::ranges::all_of(uses_[address], [&](u32 use) {
            const Instruction& access = all_[use];
            const auto changes_index = [&](u32 definition) { return product < definition && definition < use; };
            return (access.operation() == Operation::Load || access.operation() == Operation::Store) && !access.guard &&
                   is_address(access.sources[0]) && std::ranges::count_if(access.sources, is_address) == 1 &&
                   sum < use && blocks_[use] == blocks_[product] &&
                   std::ranges::none_of(definitions_[all_[product].sources[0].index], changes_index);
        });
    }

    OptimisedFunction& optimised_;
    std::vector<Instruction>& all_;
    std::vector<std::vector<u32>> definitions_;
    std::vector<std::vector<u32>> uses_;
    std::vector<u32> blocks_;
};

}  // namespace

void fuse_indexing(OptimisedFunction& optimised) {
    Fuser fuser(optimised);
    for (u32 i = 0; i < optimised.frequency.size(); ++i) fuser.fuse(i);
}

}  // namespace simt::ir
