#include "assembler/machine_code.hpp"

#include <algorithm>
#include <utility>

#include "assembler/folding.hpp"
#include "assembler/reordering.hpp"
#include "ir/analysis/control_flow.hpp"

namespace simt::assembler {
namespace {

using isa::Operation;

constexpr u32 kWidestAccess = 16;
constexpr std::size_t kLongestPredicatedRun = 7;

template <std::size_t Size>
void add_slot(std::array<u32, Size>& slots, u32 slot) {
    if (const auto free = std::ranges::find(slots, 0U); free != slots.end()) *free = slot;
}

/// Merges plain shared loads of consecutive addresses into one vector load, if the first is known to be aligned.
template <class PlaceOf>
void merge_shared_loads(std::vector<SourcedOp>& ops, const Folding& folding, PlaceOf place_of) {
    const auto is_plain = [&](const SourcedOp& each) {
        return each.op.kind == Op::Kind::Load && each.instruction->space == ir::Space::Shared && !each.op.bypasses_l1 &&
               !each.instruction->guard && place_of(each).width == ir::access_bytes(*each.instruction);
    };
    for (auto leader = ops.begin(); leader != ops.end(); ++leader) {
        if (!is_plain(*leader)) continue;
        const ir::Instruction& first = *leader->instruction;
        const u32 width = place_of(*leader).width;
        const u64 most = std::min<u64>({kWidestAccess, folding.alignment_of(first), width * leader->op.results.size()});
        const auto end = std::find_if(leader, ops.end(), [](const SourcedOp& each) {
            return each.op.is_access() && each.op.kind != Op::Kind::Load &&
                   each.instruction->space != ir::Space::Global;
        });
        std::vector<SourcedOp*> followers;
        for (s64 offset = width; offset < static_cast<s64>(most); offset += width) {
            const auto found = std::find_if(leader, end, [&](const SourcedOp& each) {
                const ir::Instruction& other = *each.instruction;
                return is_plain(each) && place_of(each).width == width && other.offset == first.offset + offset &&
                       other.sources[0].kind == first.sources[0].kind &&
                       other.sources[0].index == first.sources[0].index;
            });
            if (found == end) break;
            followers.push_back(&*found);
        }
        for (SourcedOp* follower : followers) {
            add_slot(leader->op.results, follower->op.results[0]);
            place_of(*follower).width = 0;
        }
        place_of(*leader).width = std::bit_ceil(width * static_cast<u32>(followers.size() + 1));
    }
    std::erase_if(ops, [&](const SourcedOp& each) { return each.op.is_access() && place_of(each).width == 0; });
}

}  // namespace

MachineCode::MachineCode(const ir::Kernel& kernel, const device::Timing& timing, const LineOf& line_of) {
    for (u32 function = 0; function < kernel.functions.size(); ++function)
        add_function(kernel, function, timing, line_of);
    share_scoreboard_entries();
}

void MachineCode::add_function(const ir::Kernel& kernel, u32 index, const device::Timing& timing,
                               const LineOf& line_of) {
    const ir::Function& function = kernel.functions[index];
    const bool optimises = !kernel.text->debug;
    const Folding folding(kernel, function);
    const u32 first_slot =
        std::exchange(scoreboard_size_, scoreboard_size_ + static_cast<u32>(function.registers.size()) + 1);
    const u32 copies_slot = scoreboard_size_ - 1;
    std::vector<OpLocation>& places = places_.emplace_back(function.instructions.size());
    const std::vector<u32> lengths = ir::run_lengths(function);

    for (u32 begin = 0; begin < lengths.size(); begin += lengths[begin]) {
        const u32 end = begin + lengths[begin];
        Run run{.has_own_lines = line_of(index, begin).has_value()};
        std::vector<SourcedOp> ops;
        for (u32 i = begin; i < end; ++i) {
            const ir::Instruction& instruction = function.instructions[i];
            places[i].run = static_cast<u32>(runs_.size());
            reads_clock_ |= ir::reads_clock(instruction);
            run.flops += flops_of(instruction);
            Op op = op_for(instruction, timing);
            run.cycles_at_peak +=
                flops_of(instruction) > 0
                    ? op.interval * (instruction.opcode() == isa::Opcode::Fma || op.pipe == Pipe::Matrix ? 1 : 0.5)
                    : 0;
            if (folding.is_folded(i)) continue;
            // A fused multiply-add costs as much as its multiplication, even if the sum is a 64-bit address.
            const ir::Instruction* const product = folding.product_in(i);
            if (product != nullptr && product->opcode() == isa::Opcode::Mul) op = op_for(*product, timing);
            op.line = line_of(index, i).value_or(0);
            if (op.is_access()) places[i] = {places[i].run, op.access = run.accesses++, ir::access_bytes(instruction)};
            std::vector<u32> inputs;
            instruction.for_each_input([&](const ir::Operand& input) { folding.add_inputs(input, inputs); });
            for (const u32 input : inputs) add_slot(op.sources, first_slot + input);
            for (const ir::Operand& result : instruction.results) {
                if (result.is_register()) add_slot(op.results, first_slot + folding.coalesced(result.index));
            }
            // A warp stalls on `cp.async` only when it waits for all its copies. A wait that lets recent groups stay
            // pending is assumed to find the older ones complete.
            if (instruction.is_async) {
                op.results = {op.kind == Op::Kind::Load ? copies_slot : 0};
                if (op.kind == Op::Kind::Store) op.sources = {};
            }
            if (instruction.builtin() == isa::Builtin::AwaitCopies &&
                (instruction.sources.empty() || instruction.sources[0].value == 0))
                op.sources = {copies_slot};
            ops.push_back({op, &instruction});
        }
        if (optimises) {
            merge_shared_loads(ops, folding, [&](const SourcedOp& each) -> OpLocation& {
                return places[static_cast<std::size_t>(each.instruction - function.instructions.data())];
            });
            reorder(ops);
        }
        for (const SourcedOp& each : ops) run.ops.push_back(each.op);

        const ir::Instruction* const before = begin > 0 ? &function.instructions[begin - 1] : nullptr;
        run.is_predicated = optimises && before != nullptr && before->operation() == Operation::Branch &&
                            before->guard && before->targets[0] == end && ops.size() <= kLongestPredicatedRun &&
                            !ir::may_change_path(function.instructions[end - 1]);
        if (run.is_predicated) runs_.back().ops.pop_back();
        runs_.push_back(std::move(run));
    }
}

/// Lets the registers that are live within only one run share scoreboard entries. Small scoreboards keep thousands of
/// warps in the host's cache.
void MachineCode::share_scoreboard_entries() {
    constexpr u32 kUnseen = ~u32{0};
    constexpr u32 kSeveral = kUnseen - 1;
    std::vector<u32> owners(scoreboard_size_, kUnseen);
    for (u32 run = 0; run < runs_.size(); ++run) {
        for (const Op& op : runs_[run].ops) {
            for (const u32 slot : op.sources) owners[slot] = owners[slot] == run ? run : kSeveral;
            for (const u32 slot : op.results)
                owners[slot] = owners[slot] == run || owners[slot] == kUnseen ? run : kSeveral;
        }
    }
    std::vector<u32> entries(owners.size());
    u32 shared_from = 1;
    for (u32 slot = 1; slot < owners.size(); ++slot) entries[slot] = owners[slot] == kSeveral ? shared_from++ : 0;
    scoreboard_size_ = shared_from;
    for (Run& run : runs_) {
        u32 next = shared_from;
        for (Op& op : run.ops) {
            for (u32& slot : op.sources) slot = entries[slot];
            for (u32& slot : op.results)
                slot = slot == 0 || entries[slot] != 0 ? entries[slot] : entries[slot] = next++;
        }
        scoreboard_size_ = std::max(scoreboard_size_, next);
    }
}

}  // namespace simt::assembler
