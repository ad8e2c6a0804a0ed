#pragma once

#include <utility>

#include "engine/exec/call_stack.hpp"
#include "engine/exec/paths.hpp"
#include "engine/exec/progress.hpp"
#include "engine/jit/jit.hpp"
#include "engine/observer.hpp"

namespace simt::engine {

/// Why a warp's turn ended.
enum class Turn {
    Finished,
    AtBarrier,        ///< All its lanes are at one barrier: see Warp::arrival().
    PastSyncthreads,  ///< The same for that barrier, but it needs no leave_barrier(): only not to be run too soon.
    Preempted,        ///< It has had its share.
    Spinning,         ///< All its paths seem to wait for another warp.
    Blocked,          ///< Its lanes wait for each other, for ever.
    Asserted,
};

/// What a warp brings to a barrier.
struct Arrival {
    u32 barrier = 0;
    u32 threads = 0;     ///< How many take part; 0 for the whole block.
    bool waits = false;  ///< False for `bar.arrive`.
    u32 voters = 0;
    u32 yes_votes = 0;
};

/// 32 threads. It runs a turn at a time, and is used again for the same warp of later blocks.
class Warp {
public:
    Warp(Block& block, u32 index);
    Warp(const Warp&) = delete;
    Warp& operator=(const Warp&) = delete;

    /// Computes the kernel's hoisted values.
    void set_up();
    void restart();

    /// Throws a Fault.
    Turn run();

    const Arrival& arrival() const { return arrival_; }
    void leave_barrier(u32 voters, u32 yes_votes);

    /// Lets lanes that wait at a rejoin point go on, in case the others spin on them. False if there are none.
    bool release_parked() { return paths_.release_parked(isa::kAllLanes); }

    void list_waiters(std::vector<Waiter>& waiters, bool is_past_syncthreads) const;

    template <class Visit>
    bool visit_state(Visit visit) const {
        const std::span<const Path> paths = paths_.all();
        return visit(&live_, sizeof live_) &&
               (live_ == 0 || (visit(paths.data(), paths.size_bytes()) && stack_.visit_state(visit)));
    }

    // For actions:
    Block& block() const { return block_; }
    u32 index() const { return index_; }
    Frame& frame() { return *paths_.top().frame; }
    CallStack& stack() { return stack_; }
    SpinDetector& spins() { return spins_; }
    /// Of a lane's calls to the device runtime.
    u32& last_error(unsigned lane) { return last_errors_.try_emplace(lane).first->second; }
    const std::array<u32, kWarpSize>& thread_index(unsigned dimension) const { return thread_index_[dimension]; }
    /// Loop iterations and calls since this was last asked.
    u64 take_ticks() { return state_.ticks - std::exchange(ticks_reported_, state_.ticks); }
    WarpEvent event(const Step& step, Mask active) { return {&step, &frame(), {block_index_, index_}, active, lanes_}; }
    Fault fault(Fault::Kind kind, const Step& step, unsigned lane);

private:
    /// Loop iterations and calls in one turn.
    static constexpr u64 kShare = 64;

    enum class Stop { PathChanged, ShareUsed, Asserted, PastSyncthreads };

    Stop run_top_path();
    bool tick() { return ++state_.ticks >= state_.turn_end || spins_.is_spinning(); }
    std::optional<Turn> give_way();
    std::optional<Turn> unblock();

    void branch_by_index(const Step& step);
    void call(const Step& step);
    void exit_lanes();

    // In synchronisation.cpp:
    void wait_at_barrier(const Step& step);
    bool gather_arrival();
    /// False if the lanes must wait for others.
    bool run_collective(const Step& step);
    void complete_collectives();
    void announce_collective(std::span<Path* const> paths);
    Mask awaited_lanes() const;

    Block& block_;
    Paths paths_;
    Mask live_ = 0;
    JitState state_;
    std::vector<Address> last_places_;
    Arrival arrival_;
    SpinDetector spins_;
    CallStack stack_;
    const u32 index_;
    u64 block_index_ = 0;
    Mask lanes_ = 0;  ///< Those that exist.
    u32 paths_spun_ = 0;
    u32 extra_shares_ = 0;
    u64 ticks_reported_ = 0;
    std::array<std::array<u32, kWarpSize>, 3> thread_index_{};
    std::map<unsigned, u32> last_errors_;
};

}  // namespace simt::engine
