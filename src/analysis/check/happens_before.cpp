#include "analysis/check/happens_before.hpp"

#include "engine/exec/block_memory.hpp"

namespace simt::analysis {

using isa::kAllLanes;
using isa::Mask;

void HappensBefore::start_block(u64 block) {
    block_ = block;
    resume();
    last_barrier_ = graph_.tick();
    common_ = {};
    std::ranges::fill(warps_, Warp{});
    warps_with_state_ = 0;
    partial_barriers_ = {};
    if (!released_by_flag_.empty()) released_by_flag_ = {};
}

void HappensBefore::reset() {
    std::array<PartialBarrier, engine::Barriers::kCount> pending;
    for (std::size_t i = 0; i < pending.size(); ++i) pending[i].is_pending = partial_barriers_[i].is_pending;
    start_block(block_);
    partial_barriers_ = pending;
    // The reset forgets which threads have fenced. Assume that all have, so that no volatile store to a flag is falsely
    // reported as lacking a fence.
    common_.has_fenced = true;
}

HappensBefore::Thread& HappensBefore::state(u32 thread) {
    if (!has_state(thread)) {
        threads_.resize(warps_.size() * kWarpSize);
        std::fill_n(&threads_[thread / kWarpSize * kWarpSize], kWarpSize, Thread{});
        warps_with_state_ |= u32{1} << thread / kWarpSize;
    }
    return threads_[thread];
}

AccessSet HappensBefore::predecessors(u32 thread) {
    Warp& warp = warps_[thread / kWarpSize];
    if (warp.ordered_by_barriers == 0) {
        warp.ordered_by_barriers = graph_.add({block_, ~u32{0}, kAllLanes, last_barrier_}, common_.acquired);
        if (warp.last_syncwarp > last_barrier_)
            warp.ordered_by_barriers =
                graph_.add(accesses_of(thread / kWarpSize, kAllLanes, warp.last_syncwarp), warp.ordered_by_barriers);
    }
    return graph_.join(warp.ordered_by_barriers, state(thread).acquired);
}

void HappensBefore::acquire(Thread& thread, Scope scope) {
    thread.acquired = graph_.join(thread.acquired, graph_.join(thread.observed.block, common_.observed.block));
    if (scope == Scope::Device)
        thread.acquired = graph_.join(thread.acquired, graph_.join(thread.observed.device, common_.observed.device));
}

void HappensBefore::on_fence(const engine::WarpEvent& event) {
    const ir::Instruction& fence = event.instruction();
    if (fence.modifiers.has(isa::Modifier::Proxy)) return;
    const Scope scope = fence.modifiers.has(isa::Modifier::Cta) ? Scope::Block : Scope::Device;
    const Epoch epoch = graph_.tick();
    for (const unsigned lane : isa::Lanes(event.active)) {
        if (!fence.modifiers.has(isa::Modifier::Release)) acquire(state(event.thread(lane)), scope);
    }
    for (const unsigned lane : isa::Lanes(fence.modifiers.has(isa::Modifier::Acquire) ? 0 : event.active)) {
        Thread& thread = state(event.thread(lane));
        const AccessSet ordered = predecessors(event.thread(lane));
        thread.has_fenced = true;
        thread.released.block = graph_.join(thread.released.block, ordered);
        thread.fenced_at.block = epoch;
        if (scope == Scope::Block) continue;
        thread.released.device = thread.released.block;
        thread.fenced_at.device = epoch;
    }
}

void HappensBefore::release_own_accesses(u32 warp, Mask lanes) {
    Thread* const threads = &state(warp * kWarpSize);
    for (const auto& [epoch_of, released_of] : {std::pair(&ByScope<Epoch>::block, &ByScope<AccessSet>::block),
                                                std::pair(&ByScope<Epoch>::device, &ByScope<AccessSet>::device)}) {
        for (const unsigned first : isa::Lanes(lanes)) {
            const Epoch epoch = threads[first].fenced_at.*epoch_of;
            if (epoch == 0) continue;
            Mask together = 0;
            AccessSet released = 0;
            for (const unsigned lane : isa::Lanes(lanes)) {
                if (threads[lane].fenced_at.*epoch_of != epoch) continue;
                together |= isa::kLaneBit[lane];
                released = graph_.join(released, threads[lane].released.*released_of);
            }
            released = graph_.add(accesses_of(warp, together, epoch), released);
            for (const unsigned lane : isa::Lanes(together)) {
                threads[lane].released.*released_of = released;
                threads[lane].fenced_at.*epoch_of = 0;
            }
        }
    }
}

void HappensBefore::merge(SyncState& into, const SyncState& other) {
    into = {graph_.join(into.acquired, other.acquired),
            {graph_.join(into.observed.block, other.observed.block),
             graph_.join(into.observed.device, other.observed.device)},
            {graph_.join(into.released.block, other.released.block),
             graph_.join(into.released.device, other.released.device)},
            into.has_fenced || other.has_fenced};
}

HappensBefore::SyncState HappensBefore::join_lanes(u32 warp, Mask lanes) {
    SyncState joined;
    if (!has_state(warp * kWarpSize)) return joined;
    release_own_accesses(warp, lanes);
    for (const unsigned lane : isa::Lanes(lanes)) merge(joined, threads_[warp * kWarpSize + lane]);
    return joined;
}

void HappensBefore::assign_lanes(const SyncState& joined, u32 warp, Mask lanes) {
    for (const unsigned lane : isa::Lanes(lanes)) static_cast<SyncState&>(state(warp * kWarpSize + lane)) = joined;
}

void HappensBefore::on_arrival(const engine::WarpEvent& event) {
    const ir::Instruction& barrier = event.instruction();
    const u64 number = event.value(0, isa::first_lane(event.active));
    if (!ir::has_thread_count(barrier) || number >= partial_barriers_.size()) return;
    PartialBarrier& partial = partial_barriers_[number];
    partial.is_pending = true;
    merge(partial.arrived, join_lanes(event.warp.warp, event.active));
    partial.arrived.acquired =
        graph_.add(accesses_of(event.warp.warp, event.active, graph_.tick()), partial.arrived.acquired);
}

void HappensBefore::on_barrier_complete(u32 barrier, u32 waiting_warps) {
    if (partial_barriers_[barrier].is_pending) {
        const SyncState joined = std::exchange(partial_barriers_[barrier], {}).arrived;
        for (const unsigned warp : isa::Lanes(waiting_warps)) assign_lanes(joined, warp, kAllLanes);
        return;
    }
    for (const unsigned warp : isa::Lanes(warps_with_state_)) merge(common_, join_lanes(warp, kAllLanes));
    warps_with_state_ = 0;
    last_barrier_ = graph_.tick();
    for (Warp& warp : warps_) warp.ordered_by_barriers = 0;
}

void HappensBefore::on_collective(const engine::WarpEvent& first, Mask lanes) {
    const u32 index = first.warp.warp;
    Warp& warp = warps_[index];
    const bool is_whole_warp = lanes == first.existing;
    const Epoch epoch = graph_.tick();
    if (is_whole_warp) warp.last_collective = epoch;
    if (!first.instruction().results.empty()) {
        // A shuffle or a vote orders no stores. But it can pass on a value that one lane read from a flag, so all its
        // lanes count as having observed that flag.
        if (!has_state(index * kWarpSize)) return;
        SyncState all_lanes;
        for (const unsigned lane : isa::Lanes(lanes))
            merge(all_lanes, {.observed = threads_[first.thread(lane)].observed});
        for (const unsigned lane : isa::Lanes(lanes)) threads_[first.thread(lane)].observed = all_lanes.observed;
        return;
    }
    // A collective with no result is __syncwarp.
    SyncState joined = join_lanes(index, lanes);
    if (is_whole_warp) {
        warp = {.last_syncwarp = epoch, .last_collective = epoch};
    } else {
        joined.acquired = graph_.add(accesses_of(index, lanes, epoch), joined.acquired);
    }
    if (!is_whole_warp || has_state(index * kWarpSize)) assign_lanes(joined, index, lanes);
}

void HappensBefore::on_flag_access(u32 thread, const FlagAccess& access) {
    const bool is_global = engine::space_of(access.flag) == ir::Space::Global && access.scope == Scope::Device;
    const auto look_up = [&](const std::unordered_map<Address, AccessSet>& flags) {
        const auto found = flags.empty() ? flags.end() : flags.find(access.flag);
        return found == flags.end() ? 0 : found->second;
    };
    const ByScope<AccessSet> in_flag{look_up(released_by_flag_), is_global ? look_up(graph_.released_by_flag) : 0};
    if (access.reads && (in_flag.block | in_flag.device) != 0) {
        Thread& reader = state(thread);
        merge(reader, {.observed = in_flag});
        if (access.acquires) reader.acquired = graph_.join(reader.acquired, graph_.join(in_flag.block, in_flag.device));
    }
    if (!access.writes) return;

    ByScope<AccessSet> released = common_.released;
    if (access.releases) {
        const AccessRange own = accesses_of(thread / kWarpSize, isa::kLaneBit[thread % kWarpSize], graph_.tick());
        released.block = released.device = graph_.add(own, predecessors(thread));
    } else if (has_state(thread)) {
        release_own_accesses(thread / kWarpSize, isa::kLaneBit[thread % kWarpSize]);
        released = {graph_.join(released.block, threads_[thread].released.block),
                    graph_.join(released.device, threads_[thread].released.device)};
    }
    // A read-modify-write continues the flag's release sequence, whereas a store starts a new one.
    if ((released.block | in_flag.block) != 0)
        released_by_flag_[access.flag] = graph_.join(released.block, access.reads ? in_flag.block : 0);
    if (is_global && (released.device | in_flag.device) != 0)
        graph_.released_by_flag[access.flag] = graph_.join(released.device, access.reads ? in_flag.device : 0);
}

bool HappensBefore::is_ordered(const Access& earlier, u32 thread) {
    if (earlier.block == block_) {
        if (earlier.thread == thread || earlier.epoch < last_barrier_) return true;
        const Warp& warp = warps_[thread / kWarpSize];
        const bool in_warp = earlier.thread / kWarpSize == thread / kWarpSize;
        if (in_warp && earlier.epoch < (earlier.writes ? warp.last_syncwarp : warp.last_collective)) return true;
    }
    const auto is_in = [&](AccessSet set) {
        return graph_.contains(set, earlier.block, earlier.thread, earlier.epoch);
    };
    return (has_state(thread) && is_in(threads_[thread].acquired)) || is_in(common_.acquired);
}

bool HappensBefore::is_observed(const Access& earlier, u32 thread) {
    const auto is_in = [&](const ByScope<AccessSet>& sets) {
        return graph_.contains(sets.block, earlier.block, earlier.thread, earlier.epoch) ||
               graph_.contains(sets.device, earlier.block, earlier.thread, earlier.epoch);
    };
    return (has_state(thread) && is_in(threads_[thread].observed)) || is_in(common_.observed);
}

}  // namespace simt::analysis
