#pragma once

#include <span>

#include "assembler/op.hpp"

namespace simt::timing {

struct SourcedOp {
    Op op;
    const ir::Instruction* instruction = nullptr;
};

/// Orders a straight run as the assembler would: what the longest chain waits for goes first, and so loads go early.
void reorder(std::span<SourcedOp> run);

}  // namespace simt::timing
