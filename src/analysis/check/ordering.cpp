#include "analysis/check/ordering.hpp"

#include "engine/exec/block_memory.hpp"

namespace simt::analysis {

using isa::kAllLanes;
using isa::Mask;

void Ordering::start(u64 block) {
    block_ = block;
    resume();
    last_barrier_ = graph_.tick();
    common_ = {};
    std::ranges::fill(warps_, Warp{});
    warps_with_state_ = 0;
    gatherings_ = {};
    if (!flags_.empty()) flags_ = {};
}

void Ordering::forget() {
    std::array<Gathering, engine::Barriers::kCount> under_way;
    for (std::size_t i = 0; i < under_way.size(); ++i) under_way[i].is_partial = gatherings_[i].is_partial;
    start(block_);
    gatherings_ = under_way;
    common_.has_fenced = true;  // It may have, and its volatile flags must not turn into races.
}

Ordering::Thread& Ordering::state(u32 thread) {
    if (!has_state(thread)) {
        threads_.resize(warps_.size() * kWarpSize);
        std::fill_n(&threads_[thread / kWarpSize * kWarpSize], kWarpSize, Thread{});
        warps_with_state_ |= u32{1} << thread / kWarpSize;
    }
    return threads_[thread];
}

Knowledge Ordering::all_known(u32 thread) {
    Warp& warp = warps_[thread / kWarpSize];
    if (warp.barriers == 0) {
        warp.barriers = graph_.add({block_, ~u32{0}, kAllLanes, last_barrier_}, common_.known);
        if (warp.synced > last_barrier_)
            warp.barriers = graph_.add(past_of(thread / kWarpSize, kAllLanes, warp.synced), warp.barriers);
    }
    return graph_.join(warp.barriers, state(thread).known);
}

void Ordering::acquire(Thread& thread, Scope scope) {
    thread.known = graph_.join(thread.known, graph_.join(thread.signalled.block, common_.signalled.block));
    if (scope == Scope::Device)
        thread.known = graph_.join(thread.known, graph_.join(thread.signalled.device, common_.signalled.device));
}

void Ordering::on_fence(const engine::WarpEvent& event) {
    const ir::Instruction& fence = event.instruction();
    if (fence.modifiers.has(isa::Modifier::Proxy)) return;
    const Scope scope = fence.modifiers.has(isa::Modifier::Cta) ? Scope::Block : Scope::Device;
    const Time time = graph_.tick();
    for (const unsigned lane : isa::Lanes(event.active)) {
        if (!fence.modifiers.has(isa::Modifier::Release)) acquire(state(event.thread(lane)), scope);
    }
    for (const unsigned lane : isa::Lanes(fence.modifiers.has(isa::Modifier::Acquire) ? 0 : event.active)) {
        Thread& thread = state(event.thread(lane));
        const Knowledge known = all_known(event.thread(lane));
        thread.has_fenced = true;
        thread.released.block = graph_.join(thread.released.block, known);
        thread.fenced_at.block = time;
        if (scope == Scope::Block) continue;
        thread.released.device = thread.released.block;
        thread.fenced_at.device = time;
    }
}

void Ordering::release_own_accesses(u32 warp, Mask lanes) {
    Thread* const threads = &state(warp * kWarpSize);
    for (const auto& [time_of, released_of] : {std::pair(&ByScope<Time>::block, &ByScope<Knowledge>::block),
                                               std::pair(&ByScope<Time>::device, &ByScope<Knowledge>::device)}) {
        for (const unsigned first : isa::Lanes(lanes)) {
            const Time time = threads[first].fenced_at.*time_of;
            if (time == 0) continue;
            Mask together = 0;
            Knowledge released = 0;
            for (const unsigned lane : isa::Lanes(lanes)) {
                if (threads[lane].fenced_at.*time_of != time) continue;
                together |= isa::kLaneBit[lane];
                released = graph_.join(released, threads[lane].released.*released_of);
            }
            released = graph_.add(past_of(warp, together, time), released);
            for (const unsigned lane : isa::Lanes(together)) {
                threads[lane].released.*released_of = released;
                threads[lane].fenced_at.*time_of = 0;
            }
        }
    }
}

void Ordering::merge(View& into, const View& other) {
    into = {graph_.join(into.known, other.known),
            {graph_.join(into.signalled.block, other.signalled.block),
             graph_.join(into.signalled.device, other.signalled.device)},
            {graph_.join(into.released.block, other.released.block),
             graph_.join(into.released.device, other.released.device)},
            into.has_fenced || other.has_fenced};
}

Ordering::View Ordering::gather(u32 warp, Mask lanes) {
    View view;
    if (!has_state(warp * kWarpSize)) return view;
    release_own_accesses(warp, lanes);
    for (const unsigned lane : isa::Lanes(lanes)) merge(view, threads_[warp * kWarpSize + lane]);
    return view;
}

void Ordering::scatter(const View& view, u32 warp, Mask lanes) {
    for (const unsigned lane : isa::Lanes(lanes)) static_cast<View&>(state(warp * kWarpSize + lane)) = view;
}

void Ordering::on_arrival(const engine::WarpEvent& event) {
    const ir::Instruction& barrier = event.instruction();
    const u64 number = event.value(0, isa::first_lane(event.active));
    if (!ir::has_thread_count(barrier) || number >= gatherings_.size()) return;
    Gathering& gathering = gatherings_[number];
    gathering.is_partial = true;
    merge(gathering.view, gather(event.warp.warp, event.active));
    gathering.view.known = graph_.add(past_of(event.warp.warp, event.active, graph_.tick()), gathering.view.known);
}

void Ordering::on_barrier_complete(u32 barrier, u32 waiting_warps) {
    if (gatherings_[barrier].is_partial) {
        const View view = std::exchange(gatherings_[barrier], {}).view;
        for (const unsigned warp : isa::Lanes(waiting_warps)) scatter(view, warp, kAllLanes);
        return;
    }
    for (const unsigned warp : isa::Lanes(warps_with_state_)) merge(common_, gather(warp, kAllLanes));
    warps_with_state_ = 0;
    last_barrier_ = graph_.tick();
    for (Warp& warp : warps_) warp.barriers = 0;
}

void Ordering::on_collective(const engine::WarpEvent& first, Mask lanes) {
    const u32 index = first.warp.warp;
    Warp& warp = warps_[index];
    const bool is_whole = lanes == first.existing;
    const Time time = graph_.tick();
    if (is_whole) warp.met = time;
    if (!first.instruction().results.empty()) {
        // A shuffle or a vote orders no stores, but it can pass on the news that a flag was seen.
        if (!has_state(index * kWarpSize)) return;
        View news;
        for (const unsigned lane : isa::Lanes(lanes))
            merge(news, {.signalled = threads_[first.thread(lane)].signalled});
        for (const unsigned lane : isa::Lanes(lanes)) threads_[first.thread(lane)].signalled = news.signalled;
        return;
    }
    View view = gather(index, lanes);
    if (is_whole) {
        warp = {.synced = time, .met = time};
    } else {
        view.known = graph_.add(past_of(index, lanes, time), view.known);
    }
    if (!is_whole || has_state(index * kWarpSize)) scatter(view, index, lanes);
}

void Ordering::on_flag(u32 thread, const FlagUse& use) {
    const bool is_global = engine::space_of(use.flag) == ir::Space::Global && use.scope == Scope::Device;
    const auto look_up = [&](const std::unordered_map<Address, Knowledge>& flags) {
        const auto found = flags.empty() ? flags.end() : flags.find(use.flag);
        return found == flags.end() ? 0 : found->second;
    };
    const ByScope<Knowledge> held{look_up(flags_), is_global ? look_up(graph_.flags) : 0};
    if (use.reads && (held.block | held.device) != 0) {
        Thread& reader = state(thread);
        merge(reader, {.signalled = held});
        if (use.acquires) reader.known = graph_.join(reader.known, graph_.join(held.block, held.device));
    }
    if (!use.writes) return;

    ByScope<Knowledge> released = common_.released;
    if (use.releases) {
        const Past own = past_of(thread / kWarpSize, isa::kLaneBit[thread % kWarpSize], graph_.tick());
        released.block = released.device = graph_.add(own, all_known(thread));
    } else if (has_state(thread)) {
        release_own_accesses(thread / kWarpSize, isa::kLaneBit[thread % kWarpSize]);
        released = {graph_.join(released.block, threads_[thread].released.block),
                    graph_.join(released.device, threads_[thread].released.device)};
    }
    // An update carries on what the flag held; a store starts afresh.
    if ((released.block | held.block) != 0) flags_[use.flag] = graph_.join(released.block, use.reads ? held.block : 0);
    if (is_global && (released.device | held.device) != 0)
        graph_.flags[use.flag] = graph_.join(released.device, use.reads ? held.device : 0);
}

bool Ordering::precedes(const Access& earlier, u32 thread) {
    if (earlier.block == block_) {
        if (earlier.thread == thread || earlier.time < last_barrier_) return true;
        const Warp& warp = warps_[thread / kWarpSize];
        const bool in_warp = earlier.thread / kWarpSize == thread / kWarpSize;
        if (in_warp && earlier.time < (earlier.writes ? warp.synced : warp.met)) return true;
    }
    const auto is_in = [&](Knowledge set) { return graph_.holds(set, earlier.block, earlier.thread, earlier.time); };
    return (has_state(thread) && is_in(threads_[thread].known)) || is_in(common_.known);
}

bool Ordering::is_signalled(const Access& earlier, u32 thread) {
    const auto is_in = [&](const ByScope<Knowledge>& sets) {
        return graph_.holds(sets.block, earlier.block, earlier.thread, earlier.time) ||
               graph_.holds(sets.device, earlier.block, earlier.thread, earlier.time);
    };
    return (has_state(thread) && is_in(threads_[thread].signalled)) || is_in(common_.signalled);
}

}  // namespace simt::analysis
