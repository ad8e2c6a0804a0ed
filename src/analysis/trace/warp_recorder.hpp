#pragma once

#include <map>

#include "analysis/line_table.hpp"

namespace simt::analysis {

/// Records the run of the warp that a TraceRequest asks for, or of those among which it will be chosen.
class WarpRecorder {
public:
    WarpRecorder(const LineTable& table, const TraceRequest& request) : table_(table), request_(request) {}

    bool wants(WarpId warp) const {
        return request_.details && (request_.warp ? warp == *request_.warp : warp.block == 0);
    }
    void on_instructions(const engine::WarpEvent& first, u32 count);
    void on_branch(const engine::WarpEvent& event, isa::Mask apart);

    std::optional<WarpTimeline> take_timeline();

private:
    const LineTable& table_;
    const TraceRequest& request_;
    std::map<u32, WarpTimeline> timelines_;  ///< Of warps of one block.
};

/// An instruction as the compiler wrote it.
std::string ptx_of(const ir::Instruction& instruction);

}  // namespace simt::analysis
