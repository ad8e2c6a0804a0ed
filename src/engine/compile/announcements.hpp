// The steps that tell a block's observers what the steps after them will do.
#pragma once

#include <span>

#include "engine/compile/program.hpp"

namespace simt::engine {

/// Whether an announcement reads the instruction's operands, so that it cannot be hoisted.
bool is_announced(const ir::Instruction& instruction, Events events);

Step run_announcement(std::span<const ir::Instruction> run);
Step entry_announcement(const ir::Function& function);

/// What goes before the step that tests an instruction's guard.
std::vector<Step> guard_announcements(const Step& test, Events events);

/// What goes before the step that does an instruction's work, under the same guard.
std::vector<Step> work_announcements(const Step& work, Events events, bool result_is_used, isa::VectorUnit unit);

}  // namespace simt::engine
