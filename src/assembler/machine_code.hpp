#pragma once

#include "analysis/line_table.hpp"
#include "assembler/op.hpp"

namespace simt::timing {

/// The instructions that a warp's lanes go through together, as engine::run_lengths() cuts them.
struct Run {
    std::vector<Op> ops;
    u32 accesses = 0;
    bool has_own_lines = true;
    /// It is so short that the assembler guards its instructions instead of branching around them.
    bool is_predicated = false;
    /// Operations for each lane, and how long a scheduler's units take over them.
    f64 flops = 0;
    f64 cycles_at_peak = 0;
};

/// Our guess at what the assembler makes of a kernel: it serves for timing, and computes nothing.
class MachineCode {
public:
    /// How a PTX instruction lies in the code.
    struct Place {
        u32 run = 0;
        u32 access = 0;  ///< As Op::access.
        u32 width = 0;   ///< Of an access. More than in the PTX if it takes in its neighbours, and 0 for those.
    };

    MachineCode(const analysis::LineTable& lines, const device::Timing& timing);

    const Run& run(u32 index) const { return runs_[index]; }
    std::size_t run_count() const { return runs_.size(); }
    const Place& place(engine::CodePoint at) const { return places_[at.function][at.instruction]; }
    u32 scoreboard_size() const { return scoreboard_size_; }
    bool reads_clock() const { return reads_clock_; }

private:
    void add_function(const analysis::LineTable& lines, u32 index, const device::Timing& timing);
    void share_scoreboard_entries();

    std::vector<Run> runs_;
    std::vector<std::vector<Place>> places_;
    u32 scoreboard_size_ = 1;
    bool reads_clock_ = false;
};

}  // namespace simt::timing
