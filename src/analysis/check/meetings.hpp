#pragma once

#include <unordered_map>

#include "analysis/check/finding_log.hpp"
#include "engine/exec/barriers.hpp"

namespace simt::analysis {

/// Checks that one block's threads meet as they should: at the same barrier, and with masks that name them.
class MeetingCheck {
public:
    explicit MeetingCheck(FindingLog& file) : log_(file) {}

    void start();
    void on_arrival(const engine::WarpEvent& event);
    void on_barrier_complete(u32 barrier);
    void on_exit(const engine::WarpEvent& event);
    void on_store(const engine::WarpEvent& event);
    void on_collective(const engine::WarpEvent& part);

private:
    using Threads = std::array<isa::Mask, kWarpSize>;  ///< By warp.

    struct Arrival {
        u64 site = 0;
        u32 line = 0;
        WarpId warp;
        isa::Mask lanes = 0;
    };

    /// Who has run a store since the last barrier, and whether it lies past a barrier that they went around.
    struct Store {
        bool may_be_merged = false;
        u64 phase = 0;
        Threads threads{};
        u64 bypassed_in_block = 0;
        u32 barrier_line = 0;
        u32 example_thread = 0;
    };

    void find_bypassers(const Arrival& barrier, bool is_in_loop);

    FindingLog& log_;
    std::array<std::optional<Arrival>, engine::Barriers::kCount> first_arrivals_;
    u64 blocks_ = 0;
    u64 phase_ = 0;
    Threads exited_{};
    bool any_exited_ = false;                     ///< In this phase.
    std::unordered_map<u64, Store> stores_;       ///< By site.
    std::unordered_map<u64, u64> last_block_at_;  ///< By a barrier's site.
};

}  // namespace simt::analysis
