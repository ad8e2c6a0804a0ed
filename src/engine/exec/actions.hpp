// The actions that are not accesses.
#pragma once

#include "engine/compile/program.hpp"

namespace simt::engine {

/// Sets the result to the special register `immediate`.
Action special_reader(isa::Storage result, isa::VectorUnit unit);
/// Sets the result to the local address `immediate` bytes into the frame.
Action frame_address_reader(isa::Storage result, isa::VectorUnit unit);
/// Tells the warp's SpinDetector of a poll. The slots are its value and its address; `immediate` is its weight.
Action poll_noter(isa::Storage value, isa::Storage address);

void test_address(const Step& step, Warp& warp, isa::Registers registers, Mask active);
void sleep(const Step& step, Warp& warp, isa::Registers registers, Mask active);
void full_fence(const Step& step, Warp& warp, isa::Registers registers, Mask active);
/// Goes before a releasing store or after an acquiring load.
void ordering_fence(const Step& step, Warp& warp, isa::Registers registers, Mask active);

}  // namespace simt::engine
