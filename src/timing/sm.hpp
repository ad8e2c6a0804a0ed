#pragma once

#include <limits>

#include "timing/l1.hpp"

namespace simt::timing {

inline constexpr Cycles kNever = std::numeric_limits<Cycles>::infinity();

/// What all the SMs of one launch share.
struct Chip {
    const device::Description& device;
    const MachineCode& code;
    u32 blocks_per_sm = 0;
    u32 warps_per_block = 0;
    f64 l1_bytes = 0;
    MemorySystem memory;
    std::vector<WarpCycles> lines;
    std::vector<WarpSpan>* spans_of_first_sm = nullptr;
};

/// Warp schedulers that replay blocks' traces through a scoreboard and pipes.
class Sm {
public:
    struct Finished {
        BlockSpan span;
        u64 instructions = 0;
    };

    Sm(Chip& chip, u32 index);

    void start_block(u32 slot, BlockTrace trace, Cycles at);
    Cycles next_issue() const { return next_issue_; }
    /// Issues all that it can before `until`.
    void run(Cycles until, std::vector<Finished>& finished);

    /// For clock(): replays more of one warp, up to its trace's last run, as if it had the SM to itself.
    /// Returns when it would issue next.
    Cycles run_alone(u32 warp, std::span<const Entry> entries, Cycles from);

    /// In cycles of one of its units.
    Cycles busy(Resource resource) const;
    Cycles idle_from() const { return std::max(l1_.banks.free, l1_.outward.free); }
    Cycles active_cycles() const { return active_cycles_; }

private:
    struct Due {
        Cycles at = 0;
        WarpState waiting = WarpState::Dependency;
    };

    struct Warp {
        const Op* op = nullptr;
        const Op* run_end = nullptr;
        const Entry* next = nullptr;
        const Entry* end = nullptr;
        Cycles accounted = 0;  ///< Its time up to here has been given a state.
        Due due;               ///< When its next instruction may issue, and what it waits for until then.
        u32 run = 0;
        u32 line = 0;  ///< Of a run that has none of its own.
        u32 index = 0;
        std::vector<Due> scoreboard;
        std::vector<const Entry*> accesses;
    };

    struct Block {
        BlockTrace trace;
        Cycles began = 0;
        Cycles ended = 0;
        u32 living = 0;
        std::vector<Warp*> waiting;
    };

    struct Scheduler {
        struct Candidate {
            Cycles due;
            Pipe pipe;
            Warp* warp;
        };

        std::vector<Candidate> warps;  ///< Oldest first.
        std::array<Cycles, kPipes> pipe_free{};
        Cycles free = 0;
        Cycles next_issue = kNever;
        std::size_t chosen = 0;
    };

    Scheduler& scheduler_of(const Warp& warp) { return schedulers_[warp.index % schedulers_.size()]; }
    void choose(Scheduler& scheduler);
    void choose_all();
    void issue(Scheduler& scheduler, Warp& warp, Cycles now);
    /// False if the warp is at a barrier or at its end.
    bool prepare(Warp& warp);
    void begin_run(Warp& warp);
    void carry_on(Warp& warp, std::vector<Finished>& finished);
    void offer(Warp& warp, Cycles due);
    void account(Warp& warp, u32 line, WarpState state, Cycles until);

    Chip& chip_;
    const device::Timing& timing_;
    const u32 index_;
    L1 l1_;
    Server barrier_unit_;
    std::vector<Scheduler> schedulers_;
    std::vector<Block> blocks_;
    std::vector<Warp> warps_;
    std::vector<bool> has_run_;
    Cycles next_issue_ = kNever;
    std::array<Cycles, kPipes> pipe_busy_{};
    Cycles issue_busy_ = 0;
    Cycles active_cycles_ = 0;
    Cycles active_until_ = 0;
};

}  // namespace simt::timing
