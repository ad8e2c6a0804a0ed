// Generates random kernels for differential tests, drawing their instructions from the instruction table.
#pragma once

#include <string>
#include <vector>

#include "isa/form.hpp"

namespace simt::test {

/// Any run of this many consecutive seeds uses every form that has no reason_to_exclude().
inline constexpr u64 kSeedsPerSweep = 120;

/// A kernel `k(input, scratch, log)`. It always ends, but its threads may race, and a few kernels fault.
struct RandomKernel {
    static constexpr u32 kBlocks = 2;

    std::string ptx;
    u32 threads_per_block = 0;
    std::vector<u64> input;    ///< The kernel only reads these.
    std::vector<u64> scratch;  ///< The initial contents of the memory that it reads and writes.
    /// The registers that it logs. The log has a row for each, with one 64-bit word for each thread of the grid.
    std::vector<std::string> logged;

    u32 threads() const { return kBlocks * threads_per_block; }
};

RandomKernel random_kernel(u64 seed);

/// Why the generator does not draw this form from the table, or null if it does.
const char* reason_to_exclude(const isa::Form& form);

}  // namespace simt::test
