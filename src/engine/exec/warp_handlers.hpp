// Small handlers that need the warp's state: spin detection, `isspacep`, `nanosleep` and fences.
#pragma once

#include "engine/compile/program.hpp"

namespace simt::engine {

/// Reports a polling access to the warp's SpinDetector. The slots are its value and its address, and `immediate` is its
/// weight. `tlb_index` is that of the access.
WarpHandler poll_recorder(isa::Storage value, isa::Storage address);

void test_address(const BytecodeOp& op, Warp& warp, isa::Registers registers, Mask active);
void sleep(const BytecodeOp& op, Warp& warp, isa::Registers registers, Mask active);
void full_fence(const BytecodeOp& op, Warp& warp, isa::Registers registers, Mask active);
/// Goes before a releasing store or after an acquiring load.
void ordering_fence(const BytecodeOp& op, Warp& warp, isa::Registers registers, Mask active);

}  // namespace simt::engine
