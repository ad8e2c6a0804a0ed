#pragma once

#include <utility>

#include "engine/exec/warp.hpp"

namespace simt::engine {

/// A block's 16 named barriers. They count warps rather than threads, and do not wait for warps that have exited.
class Barriers {
public:
    static constexpr u32 kCount = 16;

    struct State {
        u32 waiting = 0;  ///< A bit for each warp.
        u32 arrived = 0;
        u32 expected = 0;  ///< The number of warps to wait for; 0 means all.
        u32 voters = 0;
        u32 yes_votes = 0;
    };

    void restart(u32 warps) {
        for (const unsigned barrier : isa::Lanes(std::exchange(in_use_, 0))) states_[barrier] = {};
        live_warps_ = warps;
    }

    /// `release` is called with the number and state of each barrier that this completes.
    template <class Release>
    void arrive(u32 warp, const Arrival& arrival, Release release) {
        State& state = states_[arrival.barrier];
        state.waiting |= arrival.waits ? u32{1} << warp : 0;
        ++state.arrived;
        state.expected = (arrival.threads + kWarpSize - 1) / kWarpSize;
        state.voters += arrival.voters;
        state.yes_votes += arrival.yes_votes;
        in_use_ |= u32{1} << arrival.barrier;
        complete(arrival.barrier, release);
    }

    template <class Release>
    void arrive_at_syncthreads(u32 warp, Release release) {
        State& state = states_[0];
        state.waiting |= u32{1} << warp;
        state.expected = 0;
        in_use_ |= 1;
        if (++state.arrived >= live_warps_) complete(0, release);
    }

    template <class Release>
    void finish_warp(Release release) {
        --live_warps_;
        for (const unsigned barrier : isa::Lanes(in_use_)) complete(barrier, release);
    }

    template <class Visit>
    bool visit_state(Visit visit) const {
        return visit(states_.data(), sizeof states_);
    }

private:
    template <class Release>
    void complete(u32 barrier, Release release) {
        State& state = states_[barrier];
        if (state.arrived < (state.expected == 0 ? live_warps_ : state.expected) &&
            (state.arrived < live_warps_ || isa::count_lanes(state.waiting) < live_warps_)) {
            return;
        }
        in_use_ &= ~(u32{1} << barrier);
        release(barrier, std::exchange(state, {}));
    }

    std::array<State, kCount> states_{};
    u32 in_use_ = 0;
    u32 live_warps_ = 0;
};

}  // namespace simt::engine
