#pragma once

#include <span>

#include "assembler/op.hpp"

namespace simt::assembler {

/// A machine instruction with the PTX instruction that it came from.
struct SourcedOp {
    Op op;
    const ir::Instruction* instruction = nullptr;
};

/// List-schedules a straight-line run as ptxas would. The critical path goes first, which moves loads early.
void reorder(std::span<SourcedOp> run);

}  // namespace simt::assembler
