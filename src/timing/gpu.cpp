#include "timing/gpu.hpp"

#include <numeric>

namespace simt::timing {
namespace {

/// SMs take turns of this length, which is all the error in the order in which they reach L2.
constexpr Cycles kTurn = 24;
constexpr std::size_t kMostBlockSpans = 8192;

}  // namespace

bool Gpu::advance() {
    const Cycles earliest = next_issues_.empty() ? kNever : std::ranges::min(next_issues_);
    if (earliest == kNever) return false;
    for (std::size_t i = 0; i < next_issues_.size(); ++i) {
        if (next_issues_[i] >= earliest + kTurn) continue;
        sms_[i].run(earliest + kTurn, finished_);
        next_issues_[i] = sms_[i].next_issue();
    }
    for (const auto& [span, instructions] : finished_) {
        rooms_.push({span.end, span.slot, span.sm});
        last_end_ = std::max(last_end_, span.end);
        instructions_finished_ += instructions;
        if (blocks_ != nullptr && blocks_->size() < kMostBlockSpans) blocks_->push_back(span);
    }
    finished_.clear();
    return true;
}

Cycles Gpu::next_start() {
    const device::Timing& timing = chip_.device.timing;
    if (blocks_started_ < capacity()) return std::max(dispatcher_free_, timing.block_turnaround);
    while (rooms_.empty() && advance()) {
    }
    return std::max(dispatcher_free_, rooms_.top().from + timing.block_turnaround);
}

void Gpu::start_block(BlockTrace trace) {
    const Cycles at = next_start();
    const u32 sm_count = chip_.device.sm_count;
    Room room{.slot = static_cast<u32>(blocks_started_ / sm_count), .sm = static_cast<u32>(blocks_started_ % sm_count)};
    if (blocks_started_++ >= capacity()) {
        room = rooms_.top();
        rooms_.pop();
    }
    if (room.sm == sms_.size()) sms_.emplace_back(chip_, room.sm);
    sms_[room.sm].start_block(room.slot, std::move(trace), at);
    next_issues_.resize(sms_.size());
    next_issues_[room.sm] = sms_[room.sm].next_issue();
    dispatcher_free_ = at + chip_.device.timing.block_interval;
}

Cycles Gpu::drain() {
    while (advance()) {
    }
    Cycles end = std::max(last_end_, chip_.memory.idle_from());
    for (const Sm& sm : sms_) end = std::max(end, sm.idle_from());
    return end;
}

void Gpu::describe(Cycles end, LaunchProfile& profile) const {
    if (end <= 0) return;
    const f64 sm_cycles = end * chip_.device.sm_count;
    Cycles active = 0;
    for (const Sm& sm : sms_) {
        active += sm.active_cycles();
        for (std::size_t i = 0; i < profile.utilisation.size(); ++i)
            profile.utilisation[i] += sm.busy(static_cast<Resource>(i)) / sm_cycles;
    }
    for (const Resource shared : {Resource::L2, Resource::Atomics, Resource::Dram})
        profile.utilisation[static_cast<std::size_t>(shared)] = chip_.memory.busy(shared) / end;
    profile.utilisation[static_cast<std::size_t>(Resource::BlockScheduler)] =
        static_cast<f64>(blocks_started_) * chip_.device.timing.block_interval / end;

    for (const WarpCycles& line : chip_.lines)
        std::ranges::transform(line, profile.states, profile.states.begin(), std::plus());
    const Cycles warp_cycles = std::reduce(profile.states.begin(), profile.states.end());
    profile.achieved_occupancy = active > 0 ? warp_cycles / active / chip_.device.sm.warps : 0;
    profile.sm_activity = active / sm_cycles;
    profile.traffic = chip_.memory.traffic;
}

}  // namespace simt::timing
