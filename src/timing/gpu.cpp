#include "timing/gpu.hpp"

#include <numeric>

namespace simt::timing {
namespace {

/// The SMs take turns to simulate one quantum of cycles each. Requests from different SMs can therefore reach L2 out of
/// order, but by at most one quantum.
constexpr Cycles kQuantum = 24;
constexpr std::size_t kMaxBlockSpans = 8192;

}  // namespace

bool Gpu::advance() {
    const Cycles earliest = next_issues_.empty() ? kNever : std::ranges::min(next_issues_);
    if (earliest == kNever) return false;
    for (std::size_t i = 0; i < next_issues_.size(); ++i) {
        if (next_issues_[i] >= earliest + kQuantum) continue;
        sms_[i].run(earliest + kQuantum, finished_);
        next_issues_[i] = sms_[i].next_issue();
    }
    for (const auto& [span, instructions] : finished_) {
        free_slots_.push({span.end, span.slot, span.sm});
        last_block_end_ = std::max(last_block_end_, span.end);
        instructions_finished_ += instructions;
        if (block_spans_ != nullptr && block_spans_->size() < kMaxBlockSpans) block_spans_->push_back(span);
    }
    finished_.clear();
    return true;
}

Cycles Gpu::next_start() {
    const device::Timing& timing = chip_.device.timing;
    if (blocks_started_ < slot_count()) return std::max(next_dispatch_, timing.block_turnaround);
    while (free_slots_.empty() && advance()) {
    }
    return std::max(next_dispatch_, free_slots_.top().free_at + timing.block_turnaround);
}

void Gpu::start_block(BlockTrace trace) {
    const Cycles at = next_start();
    const u32 sm_count = chip_.device.sm_count;
    // The first wave goes round the SMs in order. Each later block takes the slot that became free first.
    FreeSlot place{.slot = static_cast<u32>(blocks_started_ / sm_count),
                   .sm = static_cast<u32>(blocks_started_ % sm_count)};
    if (blocks_started_++ >= slot_count()) {
        place = free_slots_.top();
        free_slots_.pop();
    }
    if (place.sm == sms_.size()) sms_.emplace_back(chip_, place.sm);
    sms_[place.sm].start_block(place.slot, std::move(trace), at);
    next_issues_.resize(sms_.size());
    next_issues_[place.sm] = sms_[place.sm].next_issue();
    next_dispatch_ = at + chip_.device.timing.block_interval;
}

Cycles Gpu::drain() {
    while (advance()) {
    }
    Cycles end = std::max(last_block_end_, chip_.memory.drained_at());
    for (const Sm& sm : sms_) end = std::max(end, sm.drained_at());
    return end;
}

void Gpu::write_statistics(Cycles end, LaunchProfile& profile) const {
    if (end <= 0) return;
    const f64 sm_cycles = end * chip_.device.sm_count;
    Cycles active = 0;
    for (const Sm& sm : sms_) {
        active += sm.active_cycles();
        for (std::size_t i = 0; i < profile.utilisation.size(); ++i)
            profile.utilisation[i] += sm.busy_cycles(static_cast<Resource>(i)) / sm_cycles;
    }
    for (const Resource shared : {Resource::L2, Resource::Atomics, Resource::Dram})
        profile.utilisation[static_cast<std::size_t>(shared)] = chip_.memory.busy_cycles(shared) / end;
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
