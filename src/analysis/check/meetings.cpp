#include "analysis/check/meetings.hpp"

#include <fmt/core.h>

#include "analysis/wording.hpp"
#include "support/text.hpp"

namespace simt::analysis {
namespace {

u64 site_of(const engine::WarpEvent& event) {
    constexpr u64 kMixer = 0x9e3779b97f4a7c15;
    auto site = reinterpret_cast<u64>(&event.instruction());
    for (const engine::Frame* frame = event.frame; frame->caller != nullptr; frame = frame->caller)
        site = std::rotl(site * kMixer, 29) + reinterpret_cast<u64>(frame->call);
    return site;
}

/// Whether the optimiser may have made this store out of two, one of them before an early return. Such a store has no
/// line, or takes a value that several instructions set.
bool may_be_merged(const ir::Kernel& kernel, const engine::WarpEvent& store) {
    if (kernel.text->debug) return false;
    const ir::Function& function = *store.frame->code->function;
    const ptx::Instruction& text = *store.instruction().text;
    if (!text.location || function.text->locations[*text.location].line == 0) return true;

    std::vector<bool> feeds(function.registers.size());
    const auto is_feeding = [&](const ir::Operand& operand) { return operand.is_register() && feeds[operand.index]; };
    const ir::Instruction* const first = function.instructions.data();
    for (const ir::Instruction* at = &store.instruction(); at != first && !ir::may_change_path(*at); --at) {
        if (at != &store.instruction() && std::ranges::none_of(at->results, is_feeding)) continue;
        for (const ir::Operand& source : at->sources) {
            if (source.is_register()) feeds[source.index] = true;
        }
    }
    std::vector<bool> is_set(function.registers.size());
    for (const ir::Instruction& instruction : function.instructions) {
        for (const ir::Operand& result : instruction.results) {
            if (is_feeding(result) && is_set[result.index]) return true;
            if (result.is_register()) is_set[result.index] = true;
        }
    }
    return false;
}

/// `barrier.sync` lets threads come from different places; `bar.sync`, which is __syncthreads, does not.
bool must_be_aligned(const ir::Instruction& barrier) {
    return !ir::has_thread_count(barrier) &&
           (barrier.opcode() == isa::Opcode::Bar || barrier.modifiers.has(isa::Modifier::Aligned));
}

constexpr const char* kRule = "\nevery thread of a block must reach the same __syncthreads, or have returned";

}  // namespace

void MeetingCheck::start() {
    first_arrivals_ = {};
    exited_ = {};
    any_exited_ = false;
    ++blocks_;
    ++phase_;
}

void MeetingCheck::on_arrival(const engine::WarpEvent& event) {
    const u64 number = event.value(0, isa::first_lane(event.active));
    if (number >= first_arrivals_.size() || !must_be_aligned(event.instruction())) return;
    std::optional<Arrival>& first = first_arrivals_[number];
    const u64 site = site_of(event);
    if (first && first->site == site) return;
    const u32 line = log_.line(event);
    if (!first) {
        first = {site, line, event.warp, event.active};
        return;
    }
    Finding* const finding =
        log_.count(FindingKind::BarrierDivergence, std::minmax(first->line, line), isa::count_lanes(event.active));
    if (finding == nullptr) return;
    finding->locations = {log_.location(first->line)};
    if (line != first->line) finding->relate(log_.location(line), "also waits here");
    finding->message = fmt::format(
        "threads wait at different barriers in kernel {}\n{} waits on line {}, while {} waits {}{}", log_.kernel_name,
        thread_name(log_.launch, event.warp.block, first->warp.warp * kWarpSize + isa::first_lane(first->lanes)),
        log_.location(first->line).line, log_.thread(event, isa::first_lane(event.active)),
        line == first->line ? "at another use of that line" : fmt::format("on line {}", log_.location(line).line),
        kRule);
}

void MeetingCheck::on_barrier_complete(u32 barrier) {
    const std::optional<Arrival> first = std::exchange(first_arrivals_[barrier], std::nullopt);
    if (!first) return;
    const bool is_repeated = std::exchange(last_block_at_[first->site], blocks_) == blocks_;
    if (std::exchange(any_exited_, false)) find_bypassers(*first, is_repeated);
    ++phase_;
}

/// A thread that skips a barrier and ends looks like one that returned before it, unless on its way it runs a store
/// which those at the barrier have yet to reach.
void MeetingCheck::find_bypassers(const Arrival& barrier, bool is_in_loop) {
    for (auto& [site, store] : stores_) {
        if (store.phase != phase_ || store.bypassed_in_block == blocks_ || (store.may_be_merged && !is_in_loop))
            continue;
        const auto all_exited = [](isa::Mask stored, isa::Mask exited) { return (stored & ~exited) == 0; };
        if (!std::ranges::equal(store.threads, exited_, all_exited)) continue;
        const auto* const warp = std::ranges::find_if(store.threads, [](isa::Mask lanes) { return lanes != 0; });
        store.bypassed_in_block = blocks_;
        store.barrier_line = barrier.line;
        store.example_thread = static_cast<u32>(warp - store.threads.begin()) * kWarpSize + isa::first_lane(*warp);
    }
}

void MeetingCheck::on_exit(const engine::WarpEvent& event) {
    exited_[event.warp.warp] |= event.active;
    any_exited_ = true;
}

void MeetingCheck::on_store(const engine::WarpEvent& event) {
    if (!log_.facts.has_barriers()) return;
    const auto [known, is_new] = stores_.try_emplace(site_of(event));
    Store& store = known->second;
    if (is_new) store.may_be_merged = may_be_merged(log_.facts.lines.kernel(), event);
    if (std::exchange(store.phase, phase_) != phase_) store.threads = {};
    store.threads[event.warp.warp] |= event.active;
    if (store.bypassed_in_block != blocks_) return;

    store.bypassed_in_block = 0;
    Finding* const finding = log_.count(FindingKind::BarrierDivergence, {store.barrier_line, store.barrier_line}, 1);
    if (finding == nullptr) return;
    finding->locations = {log_.location(store.barrier_line)};
    finding->message =
        fmt::format("some threads skip a barrier in kernel {}\n{} went around it and on to line {}, while {} waited{}",
                    log_.kernel_name, thread_name(log_.launch, event.warp.block, store.example_thread),
                    log_.location(log_.line(event)).line, log_.thread(event, isa::first_lane(event.active)), kRule);
}

void MeetingCheck::on_collective(const engine::WarpEvent& part) {
    const u32* const masks = part.source<u32>(part.instruction().sources.size() - 1);
    const isa::Mask omitted =
        isa::lanes_where(part.active, [&](unsigned lane) { return (masks[lane] >> lane & 1) == 0; });
    if (omitted == 0) return;
    const u32 line = log_.line(part);
    Finding* const finding = log_.count(FindingKind::WarpSync, {line, line}, isa::count_lanes(omitted));
    if (finding == nullptr) return;
    const unsigned lane = isa::first_lane(omitted);
    finding->locations = {log_.location(line)};
    finding->message = fmt::format(
        "a mask leaves out its caller in kernel {}\n{} is lane {}, and passes the mask {}\nthe result is undefined for "
        "{}",
        log_.kernel_name, log_.thread(part, lane), lane, hex(masks[lane]), numbered("lane", omitted));
}

}  // namespace simt::analysis
