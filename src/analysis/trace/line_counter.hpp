#pragma once

#include "analysis/line_table.hpp"

namespace simt::analysis {

/// Counts instructions, branches and accesses by line, and keeps each line's worst example.
class LineCounter : public engine::Observer {
public:
    /// `first_shared_address` is where a block's own shared memory starts.
    LineCounter(const LineTable& table, u32 first_shared_address);

    void on_instructions(const engine::WarpEvent& first, u32 count) override;
    void on_branch(const engine::WarpEvent& event, isa::Mask apart) override;
    void on_select(const engine::WarpEvent& event, isa::Mask first_choice) override;
    void on_access(const engine::WarpEvent& event, ir::Space space, const device::WarpAccess& access) override;

    /// Adds what it has counted to `lines`, which are those of the table.
    void add_to(std::vector<TracedLine>& lines) const;

private:
    /// How often warps ran some instructions in a row, and with how many lanes.
    struct Visits {
        u32 instructions = 0;
        u64 warps = 0;
        u64 active_lanes = 0;
        u64 existing_lanes = 0;

        void add_to(Counters& counters, u32 count) const;
    };

    void sample(TracedLine& line, const engine::WarpEvent& event, const device::WarpAccess& access, bool is_shared,
                u32 cost, u32 ideal) const;
    std::string shared_array_at(Address address) const;

    const LineTable& table_;
    const u32 first_shared_address_;
    std::vector<TracedLine> lines_;
    std::vector<std::vector<Visits>> visits_;  ///< By function and first instruction; spread over lines at the end.
};

}  // namespace simt::analysis
