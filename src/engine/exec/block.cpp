#include "engine/exec/block.hpp"

#include <algorithm>
#include <random>
#include <utility>

#include "support/interruption.hpp"

namespace simt::engine {
namespace {

// Some waits show neither as a spin nor as a cycle: a loop that counts its tries while it polls two flags, say.
// After this many rounds of long turns, every kind of waiting is assumed, which costs a working block next to nothing.
constexpr u64 kPatienceWhilePolling = 256;
constexpr u64 kPatience = u64{1} << 18;

}  // namespace

Block::Block(const Launch& launch, Device& device, Clusters& clusters)
    : launch_(launch), device_(device), memory_(launch, device, result_), clusters_(clusters) {
    const auto count = static_cast<u32>(align_up<u64>(launch.block.volume(), kWarpSize) / kWarpSize);
    for (u32 i = 0; i < count; ++i) order_.push_back(&warps_.emplace_back(*this, i));
    for (Warp& warp : warps_) warp.set_up();
    for (Analysis* const analysis : launch.analyses) observers_.push_back(&analysis->add_observer(*this));
}

void Block::start(u64 index, u32 sm) {
    index_ = index;
    position_ = position_in(launch_.grid, index);
    sm_ = sm;
    if (launch_.has_clusters()) join_cluster();
    memory_.restart();
    for (Warp* warp : order_) warp->restart();
    unfinished_ = ready_ = static_cast<u32>(isa::low_bits(static_cast<unsigned>(order_.size())));
    barriers_.restart(static_cast<u32>(order_.size()));
    past_syncthreads_ = 0;
    cycles_.restart();
    long_rounds_ = polling_rounds_ = 0;
    announce(&Observer::on_block_started);
    if (device_.seed) {
        std::sort(order_.begin(), order_.end(), [](const Warp* a, const Warp* b) { return a->index() < b->index(); });
        std::seed_seq seed{*device_.seed, *device_.seed >> 32, index};
        std::shuffle(order_.begin(), order_.end(), std::minstd_rand(seed));
    }
}

void Block::join_cluster() {
    const ClusterCoordinates place(launch_, index_);
    rank_ = place.rank;
    cluster_ = &clusters_.try_emplace(place.index, launch_.cluster.volume(), launch_.block.volume()).first->second;
    cluster_->member(rank_) = this;
}

void Block::leave_cluster() {
    cluster_->member(rank_) = nullptr;
    if (cluster_->is_over()) clusters_.erase(ClusterCoordinates(launch_, index_).index);
}

BlockOutput& Block::output() {
    if (result_.output.empty() || result_.output.back().block != index_) result_.output.push_back({index_});
    return result_.output.back();
}

Slice Block::run(u64 epoch, const std::atomic<u64>& stop_from) {
    may_have_written_ = !memory_.is_watched();
    try {
        heed_time();
        announce(&Observer::on_block_runs);
        const Slice slice = run_rounds(epoch, stop_from);
        if (slice == Slice::Finished) announce(&Observer::on_block_finished);
        if (slice == Slice::Finished && cluster_ != nullptr) leave_cluster();
        return slice;
    } catch (Fault& fault) {
        result_.fault = std::move(fault);
        return Slice::Failed;
    }
}

Slice Block::run_rounds(u64 epoch, const std::atomic<u64>& stop_from) {
    while (index_ < stop_from.load(std::memory_order_relaxed)) {
        const Round round = run_round();
        if (round.asserted) throw Fault{.kind = Fault::Kind::Assert, .block = index_};
        if (unfinished_ == 0) return Slice::Finished;
        if (round.preempted || round.spun) heed_time();
        if (ready_ == 0) throw stoppage(Fault::Kind::Deadlock);
        if (!round.spun && !round.preempted) continue;

        if (const std::optional<Slice> end = look_for_cycle(epoch)) return *end;
        if (has_waited_long()) {
            release_parked();
            return Slice::GivesWay;
        }
        if (!round.worked) return Slice::GivesWay;
    }
    return Slice::Stopped;
}

Block::Round Block::run_round() {
    const auto release = [&](u32 number, const Barriers::State& barrier) {
        announce(&Observer::on_barrier_complete, number, barrier.waiting);
        for (const unsigned waiter : isa::Lanes(barrier.waiting & ~past_syncthreads_))
            warps_[waiter].leave_barrier(barrier.voters, barrier.yes_votes);
        ready_ |= barrier.waiting;
        past_syncthreads_ &= ~barrier.waiting;
    };
    Round round;
    for (Warp* warp : order_) {
        const u32 bit = u32{1} << warp->index();
        if ((ready_ & bit) == 0) continue;
        const Turn turn = warp->run();
        round.worked |= turn != Turn::Spinning;
        switch (turn) {
            case Turn::Finished:
                ready_ &= ~bit;
                unfinished_ &= ~bit;
                barriers_.finish_warp(release);
                break;
            case Turn::AtBarrier:
                if (warp->arrival().waits) {
                    ready_ &= ~bit;
                } else {
                    warp->leave_barrier(0, 0);
                }
                barriers_.arrive(warp->index(), warp->arrival(), release);
                break;
            case Turn::PastSyncthreads:
                ready_ &= ~bit;
                past_syncthreads_ |= bit;
                barriers_.arrive_at_syncthreads(warp->index(), release);
                break;
            case Turn::Preempted: round.preempted = true; break;
            case Turn::Spinning: round.spun = true; break;
            case Turn::Blocked: ready_ &= ~bit; break;
            // The other warps finish their turns, so that those which fail the same assertion say so.
            case Turn::Asserted: round.asserted = true; break;
        }
    }
    return round;
}

/// Registers that repeat are a suspicion. The block is then watched through one more cycle, to see that it changes no
/// memory and reads none that could change.
std::optional<Slice> Block::look_for_cycle(u64 epoch) {
    const BlockMemory::Activity activity = std::exchange(memory_.activity, {});
    may_have_written_ |= activity.changed_memory;
    disturbed_ |= activity.changed_memory || activity.saw_outside;

    const CycleDetector::Verdict verdict = cycles_.observe([&](auto visit) {
        return std::all_of(warps_.begin(), warps_.end(), [&](const Warp& warp) { return warp.visit_state(visit); }) &&
               barriers_.visit_state(visit) && visit(&ready_, sizeof ready_);
    });
    if (verdict == CycleDetector::Verdict::Moves) {
        memory_.watch(false);
        may_have_written_ = true;
    }
    if (verdict != CycleDetector::Verdict::Repeats || release_parked()) return std::nullopt;

    if (memory_.is_watched() && !disturbed_ && watch_epoch_ == epoch) return Slice::Stuck;
    memory_.watch(true);
    disturbed_ = false;
    watch_epoch_ = epoch;
    return Slice::GivesWay;
}

bool Block::has_waited_long() {
    bool polled = false;
    for (Warp* warp : order_) polled |= warp->spins().take_polled();
    return ++long_rounds_ % kPatience == 0 || (polled && ++polling_rounds_ % kPatienceWhilePolling == 0);
}

bool Block::release_parked() {
    bool released = false;
    for (const unsigned warp : isa::Lanes(ready_)) released |= warps_[warp].release_parked();
    return released;
}

void Block::heed_time() const {
    if (is_interrupted.load(std::memory_order_relaxed)) throw stoppage(Fault::Kind::Interrupted);
    if (launch_.deadline && std::chrono::steady_clock::now() > *launch_.deadline)
        throw stoppage(Fault::Kind::OutOfTime);
}

Fault Block::stoppage(Fault::Kind kind) const {
    Fault fault{.kind = kind, .block = index_};
    for (const Warp& warp : warps_) warp.list_waiters(fault.waiters, (past_syncthreads_ >> warp.index() & 1) != 0);
    return fault;
}

}  // namespace simt::engine
