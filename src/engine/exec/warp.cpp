#include "engine/exec/warp.hpp"

#include <algorithm>

#include "engine/builtins/device_printf.hpp"
#include "engine/exec/block.hpp"

namespace simt::engine {
namespace {

/// Runs a step that has a handler. False if it is a control step.
[[gnu::always_inline]] inline bool run_handler(const Step& step, Warp& warp, isa::Registers registers, Mask lanes) {
    if (step.compute != nullptr) {
        step.compute(step.arguments, registers, lanes);
    } else if (step.action != nullptr) {
        step.action(step, warp, registers, lanes);
    } else {
        return false;
    }
    return true;
}

}  // namespace

Warp::Warp(Block& block, u32 index) : block_(block), stack_(block.program().functions.front()), index_(index) {
    last_places_.resize(block.program().window_count);
    state_ = {
        .windows = block.memory().windows(), .last_places = last_places_.data(), .spin_evidence = spins_.evidence()};
    const Dim3 size = block.launch().block;
    Dim3 at = position_in(size, u64{index} * kWarpSize);
    for (unsigned lane = 0; lane < kWarpSize && at.z < size.z; ++lane) {
        lanes_ |= isa::kLaneBit[lane];
        thread_index_[0][lane] = at.x;
        thread_index_[1][lane] = at.y;
        thread_index_[2][lane] = at.z;
        if (++at.x < size.x) continue;
        at = at.y + 1 < size.y ? Dim3{0, at.y + 1, at.z} : Dim3{0, 0, at.z + 1};
    }
}

void Warp::set_up() {
    restart();
    for (const Step& step : frame().code->setup) run_handler(step, *this, frame().registers, isa::kAllLanes);
}

void Warp::restart() {
    stack_.restart(lanes_);
    paths_.restart({.pc = stack_.root().code->steps.data(), .frame = &stack_.root(), .lanes = lanes_});
    block_index_ = block_.index();
    state_.block_position = {block_.position().x, block_.position().y, block_.position().z};
    live_ = lanes_;
    state_.turn_end = state_.ticks + kShare;
    spins_.restart();
    if (!last_errors_.empty()) last_errors_.clear();
}

Fault Warp::fault(Fault::Kind kind, const Step& step, unsigned lane) {
    return {.kind = kind,
            .backtrace = frame().backtrace(step),
            .block = block_.index(),
            .thread = index_ * kWarpSize + lane};
}

Turn Warp::run() {
    paths_spun_ = extra_shares_ = 0;
    while (live_ != 0) {
        std::optional<Turn> end;
        if (!paths_.select()) {
            end = unblock();
        } else if (const Stop stop = run_top_path(); stop != Stop::PathChanged) {
            if (stop == Stop::PastSyncthreads) return Turn::PastSyncthreads;
            end = stop == Stop::Asserted ? Turn::Asserted : give_way();
        }
        if (end) return *end;
    }
    return Turn::Finished;
}

[[gnu::always_inline]] inline Warp::Stop Warp::run_top_path() {
    Path& path = paths_.top();
    const isa::Registers registers = path.frame->registers;
    Mask lanes = path.lanes;
    state_.reconvergence = path.reconvergence;
    for (const Step* step = path.pc;;) {
        for (;; ++step) {
            if (const JitCode code = step->jit[lanes == isa::kAllLanes ? 0 : 1]) step = code(registers, lanes, &state_);
            if (!run_handler(*step, *this, registers, lanes)) break;
        }

        if (step->control == Control::Branch) {
            const Mask taken = step->passing(registers, lanes);
            if (taken == 0) {
                ++step;
                continue;
            }
            const bool share_used = step->target <= step && tick();
            if (taken != lanes && !share_used && step->reconvergence == path.reconvergence &&
                (step->target == path.reconvergence || step + 1 == path.reconvergence)) {
                // Some lanes leave a loop, and are at their rejoin point already.
                const bool stays_on = step->target == path.reconvergence;
                path.lanes = lanes = stays_on ? lanes & ~taken : taken;
                step = stays_on ? step + 1 : step->target;
                continue;
            }
            if (taken != lanes) {
                const Path side = paths_.split(step->reconvergence);
                paths_.add_side(side, step->target, taken);
                paths_.add_side(side, step + 1, lanes & ~taken);
                return share_used ? Stop::ShareUsed : Stop::PathChanged;
            }
            step = step->target;
            if (!share_used) continue;
            path.pc = step;
            return Stop::ShareUsed;
        }
        if (step->control == Control::Reconverge && step != path.reconvergence) {
            ++step;
            continue;
        }

        path.pc = step;
        switch (step->control) {
            case Control::Guard:
                if (const Mask passing = step->passing(registers, lanes))
                    run_handler(step[1], *this, registers, passing);
                step += 2;
                continue;
            case Control::Collective:
                if (!run_collective(*step)) break;
                ++step;
                continue;
            case Control::Reconverge: paths_.pop(); break;
            case Control::Syncthreads:
                if (lanes == live_) {
                    path.pc = step + 1;
                    return Stop::PastSyncthreads;
                }
                [[fallthrough]];
            case Control::Barrier: wait_at_barrier(*step); break;
            case Control::Exit: exit_lanes(); break;
            case Control::Return:
                stack_.return_from(*path.frame, lanes);
                paths_.remove(lanes, path.frame);
                break;
            case Control::IndexedBranch: branch_by_index(*step); return tick() ? Stop::ShareUsed : Stop::PathChanged;
            case Control::Call: call(*step); return tick() ? Stop::ShareUsed : Stop::PathChanged;
            case Control::AssertFail: report_failed_assertion(*step, *this, registers, lanes); return Stop::Asserted;
            default: throw fault(Fault::Kind::Trap, *step, isa::first_lane(lanes));
        }
        return Stop::PathChanged;
    }
}

/// A path that spins gives way to its siblings, then to parked lanes, and only then to other warps.
std::optional<Turn> Warp::give_way() {
    const bool spinning = spins_.is_spinning();
    if (spinning) spins_.forget();
    if (spinning && ++paths_spun_ < paths_.runnable_count()) {
        paths_.rotate();
        return std::nullopt;
    }
    state_.turn_end = state_.ticks + kShare;
    // The parked lanes may hold a lock. Ending the turn now would have every other warp spin on it too.
    if (spinning && extra_shares_++ < kWarpSize && release_parked()) {
        paths_spun_ = 0;
        return std::nullopt;
    }
    paths_.rotate();
    return spinning ? Turn::Spinning : Turn::Preempted;
}

/// No path can run.
inline std::optional<Turn> Warp::unblock() {
    if (gather_arrival()) return Turn::AtBarrier;
    if (paths_.release_parked(awaited_lanes())) return std::nullopt;
    return Turn::Blocked;
}

void Warp::exit_lanes() {
    const Mask lanes = paths_.top().lanes;
    stack_.exit_from(frame(), lanes);
    live_ &= ~lanes;
    if (Cluster* const cluster = block_.cluster()) {
        for (const unsigned lane : isa::Lanes(lanes)) cluster->exit(block_.rank(), index_ * kWarpSize + lane);
    }
    if (live_ == 0) return;
    paths_.remove(lanes, nullptr);
    complete_collectives();
}

void Warp::branch_by_index(const Step& step) {
    const u32* const indices = step.arguments.slots[0].in<u32>(frame().registers);
    const std::vector<const Step*>& targets = step.details->targets;
    Mask rest = paths_.top().lanes;
    for (const unsigned lane : isa::Lanes(rest)) {
        if (indices[lane] >= targets.size()) throw fault(Fault::Kind::BadTarget, step, lane);
    }
    const Path side = paths_.split(step.reconvergence);
    while (rest != 0) {
        const Step* const target = targets[indices[isa::first_lane(rest)]];
        const Mask together = isa::lanes_where(rest, [&](unsigned lane) { return targets[indices[lane]] == target; });
        paths_.add_side(side, target, together);
        rest &= ~together;
    }
}

void Warp::call(const Step& step) {
    const std::vector<CompiledFunction>& functions = block_.program().functions;
    Frame& caller = frame();
    const Mask lanes = paths_.top().lanes;
    paths_.top().pc = &step + 1;
    const auto fail = [&](Fault::Kind kind, Mask callers) {
        Fault failure = fault(kind, step, isa::first_lane(callers));
        failure.backtrace = caller.backtrace(step);
        return failure;
    };
    const auto enter = [&](const CompiledFunction& callee, Mask callers) {
        Frame* const callee_frame = stack_.call(caller, step, callee, callers);
        if (callee_frame == nullptr) throw fail(Fault::Kind::StackOverflow, callers);
        paths_.push({.pc = callee.steps.data(), .frame = callee_frame, .lanes = callers});
    };
    if (step.instruction->callee.kind == ir::Callee::Kind::Function)
        return enter(functions[step.instruction->callee.function], lanes);

    const u64* const pointers = step.details->arguments.back().slot.in<u64>(caller.registers);
    for (Mask rest = lanes; rest != 0;) {
        const Address pointer = pointers[isa::first_lane(rest)];
        const Mask together = isa::lanes_where(rest, [&](unsigned lane) { return pointers[lane] == pointer; });
        const auto callee = std::find_if(functions.begin() + 1, functions.end(), [&](const CompiledFunction& code) {
            return code.function->address == pointer;
        });
        if (callee == functions.end()) {
            Fault failure = fail(Fault::Kind::BadTarget, together);
            failure.address = pointer;
            throw failure;
        }
        enter(*callee, together);
        rest &= ~together;
    }
}

void Warp::list_waiters(std::vector<Waiter>& waiters, bool is_past_syncthreads) const {
    if (live_ == 0) return;
    if (is_past_syncthreads) {
        const Path& path = paths_.all().back();
        return waiters.push_back({Waiter::Reason::Barrier, path.frame->backtrace(path.pc[-1]), index_, path.lanes, 0});
    }
    paths_.for_each_leaf([&](std::size_t i) {
        const Path& path = paths_.all()[i];
        const Waiter::Reason reason = path.wait == Path::Wait::None      ? Waiter::Reason::Loop
                                      : path.wait == Path::Wait::Barrier ? Waiter::Reason::Barrier
                                                                         : Waiter::Reason::Collective;
        waiters.push_back(
            {reason, path.frame->backtrace(*path.pc), index_, path.lanes, path.waits_on & live_ & ~path.lanes});
    });
}

}  // namespace simt::engine
