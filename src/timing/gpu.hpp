#pragma once

#include <deque>
#include <queue>

#include "timing/sm.hpp"

namespace simt::timing {

/// The block scheduler, and the SMs that it feeds. Time moves on only while it has no room for the next block.
class Gpu {
public:
    /// `blocks` gets the first blocks' spans, unless it is null.
    Gpu(Chip chip, std::vector<BlockSpan>* blocks) : chip_(std::move(chip)), blocks_(blocks) {}
    Gpu(const Gpu&) = delete;
    Gpu& operator=(const Gpu&) = delete;

    /// Runs until there is room for another block, and returns when that would start.
    Cycles next_start();
    void start_block(BlockTrace trace);
    /// Runs the blocks to their end, and returns when that is.
    Cycles drain();

    u64 blocks_started() const { return blocks_started_; }
    u64 instructions_finished() const { return instructions_finished_; }
    /// Sets what it has counted, for blocks that ended at `end`.
    void describe(Cycles end, LaunchProfile& profile) const;
    const Chip& chip() const { return chip_; }

private:
    struct Room {
        Cycles from = 0;
        u32 slot = 0;
        u32 sm = 0;

        auto operator<=>(const Room&) const = default;
    };

    /// False if all SMs are idle.
    bool advance();
    u64 capacity() const { return u64{chip_.blocks_per_sm} * chip_.device.sm_count; }

    Chip chip_;
    std::vector<BlockSpan>* const blocks_;
    std::deque<Sm> sms_;
    std::vector<Cycles> next_issues_;
    std::priority_queue<Room, std::vector<Room>, std::greater<>> rooms_;
    std::vector<Sm::Finished> finished_;
    Cycles dispatcher_free_ = 0;
    Cycles last_end_ = 0;
    u64 blocks_started_ = 0;
    u64 instructions_finished_ = 0;
};

}  // namespace simt::timing
