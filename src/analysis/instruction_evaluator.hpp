#pragma once

#include "engine/observer.hpp"

namespace simt::analysis {

/// Runs one instruction on scratch operands, with the same handler that the engine uses. An analysis passes shadow bits
/// or lane numbers through an instruction that only moves data, and so learns where they go without having to
/// reimplement it.
class InstructionEvaluator {
public:
    /// All operands start as zero.
    explicit InstructionEvaluator(const ir::Instruction& instruction);

    void set_source(std::size_t index, unsigned lane, u64 value);
    void run(isa::Mask lanes);
    u64 result(std::size_t index, unsigned lane) const;

private:
    const ir::Instruction& instruction_;
    std::vector<engine::ConstantLanes> operands_;
};

/// For each lane of a shuffle, the lane that it reads from, or kWarpSize if that lane does not take part.
std::array<u8, kWarpSize> shuffle_sources(std::span<const engine::WarpEvent> events);

}  // namespace simt::analysis
