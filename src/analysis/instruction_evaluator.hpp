// Runs an instruction's own handler on values of an analysis's choosing, to see where they end up.
#pragma once

#include "engine/observer.hpp"

namespace simt::analysis {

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

/// For each lane of a shuffle, the lane that it reads, or kWarpSize if that one takes no part.
std::array<u8, kWarpSize> shuffle_sources(std::span<const engine::WarpEvent> parts);

}  // namespace simt::analysis
