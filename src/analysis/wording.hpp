// Threads, lanes and accesses in words, for messages.
#pragma once

#include <string>

#include "engine/launch.hpp"

namespace simt::analysis {

/// "7", or "(7,0)" where the grid or block has rows.
std::string coordinates(Dim3 size, u64 index);

/// "thread 7 of block (1,2)"
std::string thread_name(const engine::Launch& launch, u64 block, u32 thread);

/// "lanes 0-15, 20", from a bit for each.
std::string numbered(std::string_view noun, u32 bits);

/// "read", "write" or "atomic update".
std::string_view access_name(const ir::Instruction& access);

}  // namespace simt::analysis
