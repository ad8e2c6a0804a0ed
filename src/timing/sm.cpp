#include "timing/sm.hpp"

#include <utility>

namespace simt::timing {
namespace {

constexpr std::size_t kMostWarpSpans = 20'000;
/// Local memory lies above all addresses, with room for the most that a warp's lanes may have.
constexpr u64 kFirstLocalLine = u64{1} << 44;
constexpr u64 kLocalLinesPerWarp = u64{ir::kMostLocalBytes} * kWarpSize / kLineBytes;

constexpr std::size_t index_of(Pipe pipe) { return static_cast<std::size_t>(pipe); }

}  // namespace

Sm::Sm(Chip& chip, u32 index)
    : chip_(chip),
      timing_(chip.device.timing),
      index_(index),
      l1_(timing_, chip.memory, chip.l1_bytes),
      schedulers_(chip.device.sm_partitions),
      blocks_(chip.blocks_per_sm),
      warps_(std::size_t{chip.blocks_per_sm} * chip.warps_per_block),
      has_run_(chip.code.run_count()) {
    for (u32 i = 0; i < warps_.size(); ++i) warps_[i].index = i;
}

void Sm::start_block(u32 slot, BlockTrace trace, Cycles at) {
    Block& block = blocks_[slot] = {std::move(trace), at, at, chip_.warps_per_block};
    for (u32 i = 0; i < chip_.warps_per_block; ++i) {
        Warp& warp = warps_[slot * chip_.warps_per_block + i];
        const std::vector<Entry>& entries = block.trace.warps[i];
        warp.op = warp.run_end = nullptr;
        warp.next = entries.data();
        warp.end = entries.data() + entries.size();
        warp.accounted = at + i * timing_.warp_start_interval;
        warp.due = {warp.accounted};
        warp.run = ~u32{0};
        warp.scoreboard.assign(chip_.code.scoreboard_size(), {});
        scheduler_of(warp).warps.push_back({warp.accounted, Pipe::None, &warp});
    }
    choose_all();
}

void Sm::choose(Scheduler& scheduler) {
    auto& free = scheduler.pipe_free;
    free[index_of(Pipe::Memory)] = l1_.accepts_from();
    free[index_of(Pipe::LogicOrMultiply)] = std::min(free[index_of(Pipe::Logic)], free[index_of(Pipe::Multiply)]);
    scheduler.next_issue = kNever;
    for (std::size_t i = 0; i < scheduler.warps.size() && scheduler.next_issue > scheduler.free; ++i) {
        const Cycles at = std::max({scheduler.warps[i].due, free[index_of(scheduler.warps[i].pipe)], scheduler.free});
        if (at >= scheduler.next_issue) continue;
        scheduler.next_issue = at;
        scheduler.chosen = i;
    }
}

void Sm::choose_all() {
    for (Scheduler& scheduler : schedulers_) choose(scheduler);
    next_issue_ = std::ranges::min_element(schedulers_, {}, &Scheduler::next_issue)->next_issue;
}

void Sm::run(Cycles until, std::vector<Finished>& finished) {
    while (true) {
        Scheduler& scheduler = *std::ranges::min_element(schedulers_, {}, &Scheduler::next_issue);
        next_issue_ = scheduler.next_issue;
        if (next_issue_ >= until) return;
        Scheduler::Candidate& chosen = scheduler.warps[scheduler.chosen];
        Warp& warp = *chosen.warp;
        // Another scheduler may have filled the queue since this one chose.
        if (chosen.pipe != Pipe::Memory || l1_.accepts_from() <= next_issue_) {
            if (warp.op != warp.run_end) issue(scheduler, warp, next_issue_);
            if (prepare(warp)) {
                chosen = {warp.due.at, warp.op->pipe, &warp};
            } else {
                carry_on(warp, finished);
                choose_all();
            }
        }
        choose(scheduler);
    }
}

void Sm::account(Warp& warp, u32 line, WarpState state, Cycles until) {
    if (until <= warp.accounted) return;
    chip_.lines[line][static_cast<std::size_t>(state)] += until - warp.accounted;
    std::vector<WarpSpan>* const spans = index_ == 0 ? chip_.spans_of_first_sm : nullptr;
    if (spans != nullptr && spans->size() < kMostWarpSpans)
        spans->push_back({warp.index, state, warp.accounted, until});
    warp.accounted = until;
}

void Sm::issue(Scheduler& scheduler, Warp& warp, Cycles now) {
    const Op& op = *warp.op++;
    const u32 line = warp.line = chip_.code.run(warp.run).has_own_lines ? op.line : warp.line;
    auto& free = scheduler.pipe_free;
    const Pipe pipe = op.pipe != Pipe::LogicOrMultiply        ? op.pipe
                      : free[index_of(Pipe::Multiply)] <= now ? Pipe::Multiply
                                                              : Pipe::Logic;
    account(warp, line, warp.due.waiting, warp.due.at);
    account(warp, line, pipe == Pipe::Memory ? WarpState::MemoryQueue : WarpState::UnitBusy,
            std::min(now, free[index_of(pipe)]));
    account(warp, line, WarpState::NotSelected, now);
    account(warp, line, WarpState::Issuing, now + op.issue);

    scheduler.free = now + op.issue;
    issue_busy_ += op.issue;
    if (pipe != Pipe::None) free[index_of(pipe)] = now + op.interval;
    pipe_busy_[index_of(pipe)] += op.interval;
    warp.due = {scheduler.free};

    Due result{now + op.latency};
    if (op.is_access()) {
        result = {now, WarpState::SharedMemory};
        const u64 local_base = kFirstLocalLine + (u64{index_} * warps_.size() + warp.index) * kLocalLinesPerWarp;
        // A generic access has an entry for each space that its lanes go to, and one with no lanes has none.
        for (const Entry* entry = warp.accesses[op.access];
             entry != nullptr && entry != warp.next && entry->index == op.access;) {
            if (static_cast<ir::Space>(entry->detail) != ir::Space::Shared) result.waiting = WarpState::Memory;
            result.at = std::max(result.at, l1_.access(now, op, entry, warp.next, local_base));
        }
    } else if (op.kind == Op::Kind::Shuffle) {
        result = {result.at + l1_.banks.book(now, 1), WarpState::SharedMemory};
    } else if (op.kind == Op::Kind::Sequence || op.kind == Op::Kind::Fence) {
        warp.due = {std::max(result.at, scheduler.free),
                    op.kind == Op::Kind::Fence ? WarpState::Memory : WarpState::Dependency};
    }
    for (const u32 entry : op.results) {
        if (entry != 0) warp.scoreboard[entry] = result;
    }
}

void Sm::begin_run(Warp& warp) {
    const Entry head = *warp.next++;
    const auto index = static_cast<u32>(head.index);
    const Run& run = chip_.code.run(index);
    if (index == warp.run + 2 && chip_.code.run(index - 1).is_predicated) {
        // Its instructions issue all the same, with no lane active.
        const auto skipped = static_cast<f64>(chip_.code.run(index - 1).ops.size());
        scheduler_of(warp).free += skipped;
        issue_busy_ += skipped;
        warp.due.at += skipped;
    } else if (index != warp.run + 1) {
        warp.due = {warp.due.at + timing_.branch_latency / 2, WarpState::Branch};
    }
    if (!has_run_[index])
        warp.due = {warp.due.at + timing_.cold_instruction * static_cast<f64>(run.ops.size()), WarpState::Branch};
    has_run_[index] = true;

    warp.run = index;
    warp.line = static_cast<u32>(head.count);
    warp.op = run.ops.data();
    warp.run_end = warp.op + run.ops.size();
    warp.accesses.assign(run.accesses, nullptr);
    for (; warp.next != warp.end && (warp.next->kind == Entry::kAccess || warp.next->kind == Entry::kLine);
         ++warp.next) {
        if (warp.next->kind == Entry::kAccess && warp.accesses[warp.next->index] == nullptr)
            warp.accesses[warp.next->index] = warp.next;
    }
}

bool Sm::prepare(Warp& warp) {
    while (warp.op == warp.run_end) {
        if (warp.next == warp.end || warp.next->kind == Entry::kBarrier) return false;
        begin_run(warp);
    }
    // Half of a branch's latency lies in waiting for its predicate, and half in the jump.
    const Cycles lag = warp.op->kind == Op::Kind::Branch ? timing_.branch_latency / 2 - timing_.logic_latency - 1 : 0;
    for (const u32 entry : warp.op->sources) {
        if (entry == 0) break;
        const Due& source = warp.scoreboard[entry];
        if (source.at + lag > warp.due.at) warp.due = {source.at + lag, source.waiting};
    }
    return true;
}

void Sm::offer(Warp& warp, Cycles due) {
    *std::ranges::find(scheduler_of(warp).warps, &warp, &Scheduler::Candidate::warp) = {due, Pipe::None, &warp};
}

void Sm::carry_on(Warp& warp, std::vector<Finished>& finished) {
    const u32 slot = warp.index / chip_.warps_per_block;
    Block& block = blocks_[slot];
    if (warp.next != warp.end) {
        offer(warp, kNever);
        block.waiting.push_back(&warp);
        const u64 barrier = warp.next->index;
        const Cycles through =
            warp.due.at + barrier_unit_.book(warp.due.at, timing_.barrier_interval) + timing_.barrier_interval;
        if (--block.trace.barriers[barrier] > 0) return;
        std::erase_if(block.waiting, [&](Warp* waiter) {
            if (waiter->next->index != barrier) return false;
            ++waiter->next;
            waiter->due = {std::max(waiter->due.at, through + timing_.barrier_latency), WarpState::Barrier};
            account(*waiter, waiter->line, WarpState::Barrier, waiter->due.at);
            offer(*waiter, waiter->due.at);
            return true;
        });
        return;
    }
    std::erase_if(scheduler_of(warp).warps, [&](const Scheduler::Candidate& each) { return each.warp == &warp; });
    block.ended = std::max(block.ended, warp.accounted);
    if (--block.living > 0) return;

    Cycles covered_from = block.began;
    for (const Block& other : blocks_)
        covered_from = other.living > 0 ? std::min(covered_from, other.began) : covered_from;
    active_cycles_ += std::max(block.ended - std::max(covered_from, active_until_), 0.0);
    active_until_ = std::max(active_until_, block.ended);
    finished.push_back({{block.trace.block, index_, slot, block.began, block.ended}, block.trace.instructions});
    block.trace = {};
}

Cycles Sm::run_alone(u32 index, std::span<const Entry> entries, Cycles from) {
    Warp& warp = warps_[index];
    warp.scoreboard.resize(chip_.code.scoreboard_size());
    warp.next = entries.data();
    warp.end = entries.data() + entries.size();
    warp.due.at = std::max(warp.due.at, from);
    // Warps take turns here, so each must find the SM as idle as the last did.
    l1_.banks = l1_.inward = l1_.outward = {};
    chip_.memory.forget_queues();
    Scheduler& scheduler = scheduler_of(warp) = {};
    while (true) {
        if (prepare(warp)) {
            choose(scheduler);
            issue(scheduler, warp,
                  std::max({warp.due.at, scheduler.free, scheduler.pipe_free[index_of(warp.op->pipe)]}));
        } else if (warp.next == warp.end) {
            return warp.due.at;
        } else {
            ++warp.next;
        }
    }
}

Cycles Sm::busy(Resource resource) const {
    const auto per_scheduler = [&](Cycles cycles) { return cycles / static_cast<f64>(schedulers_.size()); };
    const auto of = [&](Pipe pipe) { return per_scheduler(pipe_busy_[index_of(pipe)]); };
    switch (resource) {
        case Resource::Issue: return per_scheduler(issue_busy_);
        case Resource::Integer: return std::max(of(Pipe::Logic), of(Pipe::Multiply));
        case Resource::Float: return of(Pipe::Float);
        case Resource::Double: return of(Pipe::Double);
        case Resource::Special: return of(Pipe::Special);
        case Resource::Matrix: return of(Pipe::Matrix);
        case Resource::L1: return l1_.banks.busy;
        case Resource::SmLink: return std::max(l1_.inward.busy, l1_.outward.busy);
        default: return 0;
    }
}

}  // namespace simt::timing
