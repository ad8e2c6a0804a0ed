// The machine instructions that the timing model replays, which come from the model of the assembler.
#pragma once

#include "assembler/machine_code.hpp"
#include "results/profile.hpp"

namespace simt::timing {

/// A point in time or a duration, in SM clock cycles.
using Cycles = f64;

using assembler::kPipes;
using assembler::MachineCode;
using assembler::Op;
using assembler::Pipe;
using assembler::Run;

}  // namespace simt::timing
