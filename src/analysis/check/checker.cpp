#include "analysis/check/checker.hpp"

#include "analysis/check/array_bounds.hpp"
#include "analysis/check/async_copies.hpp"
#include "analysis/check/meetings.hpp"
#include "analysis/check/races.hpp"
#include "analysis/check/undefined.hpp"
#include "engine/exec/block.hpp"

namespace simt::analysis {

using engine::WarpEvent;
using ir::Space;
using isa::Mask;
using isa::Operation;

/// Hands one block's events to each check.
class Checker::Listener final : public engine::Observer {
public:
    Listener(Checker& checker, engine::Block& block, u32 warps)
        : checker_(checker),
          log_(checker.log_),
          block_(block),
          ordering_(checker.graph_, warps),
          races_(log_, checker.graph_, ordering_, checker.global_shadow_),
          undefined_(log_, checker.origins_, warps),
          meetings_(log_),
          copies_(log_),
          shared_begin_(block.program().kernel.first_shared_address),
          shared_marks_(block.program().kernel.dynamic_shared_address + block.launch().dynamic_shared_bytes -
                        shared_begin_) {}

    void on_block_started() override {
        ordering_.start(block_.index());
        races_.new_phase();
        undefined_.start();
        meetings_.start();
        copies_.start();
        std::ranges::fill(shared_marks_, memory::kNeverWritten);
        std::fill_n(shared_marks_.begin(), block_.device().description.reserved_shared_bytes_per_block - shared_begin_,
                    memory::kWritten);
    }

    void on_block_runs() override {
        ordering_.resume();
        make_room();
    }

    void on_barrier_complete(u32 barrier, u32 waiting_warps) override {
        const Time before = ordering_.last_barrier();
        ordering_.on_barrier_complete(barrier, waiting_warps);
        if (ordering_.last_barrier() != before) races_.new_phase();
        meetings_.on_barrier_complete(barrier);
        make_room();
    }

    void on_guard(const WarpEvent& event) override { undefined_.on_guard(event); }
    void on_entry(const WarpEvent& event) override { undefined_.on_entry(event); }

    void on_instruction(const WarpEvent& event) override {
        undefined_.on_instruction(event);
        const Operation operation = event.instruction().operation();
        if (event.instruction().form->builtin != isa::Builtin::None) return on_builtin(event);
        if (operation == Operation::Fence) {
            ordering_.on_fence(event);
            make_room();
        } else if (operation == Operation::Barrier) {
            ordering_.on_arrival(event);
            meetings_.on_arrival(event);
        } else if (operation == Operation::Exit || (operation == Operation::Return && event.frame->depth == 0)) {
            meetings_.on_exit(event);
        }
    }

    void on_collective(std::span<const WarpEvent> parts) override {
        Mask lanes = 0;
        for (const WarpEvent& part : parts) {
            lanes |= part.active;
            meetings_.on_collective(part);
        }
        ordering_.on_collective(parts[0], lanes);
        undefined_.on_collective(parts);
        make_room();
    }

    void on_access(const WarpEvent& event, Space space, const device::WarpAccess& access) override {
        const ir::Kernel& kernel = block_.program().kernel;
        if (space == Space::Local) {
            check_array_bounds(log_, event, space, access,
                               device::lanes_within(access, engine::kFirstLocalAddress, event.frame->local_end));
            return undefined_.on_local_access(event, access);
        }
        if (space == Space::Constant) {
            check_array_bounds(log_, event, space, access, device::lanes_within(access, 0, kernel.constant_bytes));
            return;
        }
        if (access.style != device::AccessStyle::Load) meetings_.on_store(event);
        if (space == Space::Shared) return on_shared_access(event, access);
        for (Mask rest = access.mask; rest != 0;) {
            const memory::Allocation* const allocation = allocation_at(access.addresses[isa::first_lane(rest)]);
            const Mask inside =
                allocation == nullptr ? 0 : rest & device::lanes_within(access, allocation->address, allocation->size);
            rest &= (rest - 1) & ~inside;
            if (inside == 0) continue;
            if (allocation->kind == memory::Kind::Constant) {
                check_array_bounds(log_, event, space, access, inside);
            } else {
                check({event, access, inside, space, allocation->address, allocation->host, allocation->shadow.get()});
            }
        }
    }

    void forget_accesses() {
        ordering_.forget();
        races_.forget();
    }

private:
    void on_builtin(const WarpEvent& event) {
        using enum isa::Builtin;
        const isa::Builtin builtin = event.instruction().builtin();
        if (isa::group_of(builtin) == isa::BuiltinGroup::AsyncCopy) return copies_.on_builtin(event);
        if (builtin != ArriveInCluster && builtin != AwaitCluster) return;
        // The barrier is as two flags that its phases update in turn. They lie where no shared variable can.
        const engine::Launch& launch = block_.launch();
        const u64 first = engine::block_of_cluster(launch, engine::ClusterCoordinates(launch, block_.index()).index, 0);
        const bool arrives = builtin == ArriveInCluster;
        FlagUse use{.reads = true,
                    .writes = arrives,
                    .acquires = !arrives,
                    .releases = arrives && !event.instruction().modifiers.has(isa::Modifier::Relaxed)};
        for (const unsigned lane : isa::Lanes(block_.cluster() != nullptr ? event.active : 0)) {
            const u64 phase = block_.cluster()->arrivals(block_.rank(), event.thread(lane)) + (arrives ? 1 : 0);
            use.flag = cluster_address(first, isa::kClusterStride - 1 - phase % 2);
            ordering_.on_flag(event.thread(lane), use);
        }
        make_room();
    }

    void on_shared_access(const WarpEvent& event, const device::WarpAccess& access) {
        const Mask own = check_array_bounds(log_, event, Space::Shared, access,
                                            device::lanes_within(access, shared_begin_, shared_marks_.size()));
        if (block_.cluster() == nullptr) {
            const Target target{event,
                                access,
                                own,
                                Space::Shared,
                                shared_begin_,
                                block_.memory().shared_at(shared_begin_),
                                shared_marks_.data(),
                                true};
            copies_.on_shared_access(target);
            return check(target);
        }
        for (u32 rank = 0; rank < block_.cluster()->size(); ++rank) {
            const Address begin = Address{rank + 1} * isa::kClusterStride + shared_begin_;
            const Mask lanes =
                device::lanes_within(access, begin, shared_marks_.size()) | (rank == block_.rank() ? own : 0);
            engine::Block* const owner = block_.cluster()->member(rank);
            if (lanes == 0 || owner == nullptr) continue;
            device::WarpAccess seen = access;
            for (Address& address : seen.addresses)
                address = cluster_address(owner->index(), address % isa::kClusterStride);
            Listener& listener =
                **std::ranges::find(checker_.listeners_, owner, [](const auto& each) { return &each->block_; });
            const Target target{event,
                                seen,
                                lanes,
                                Space::Shared,
                                cluster_address(owner->index(), shared_begin_),
                                owner->memory().shared_at(shared_begin_),
                                listener.shared_marks_.data()};
            copies_.on_shared_access(target);
            check(target);
        }
    }

    void check(const Target& target) {
        if (target.lanes == 0) return;
        races_.on_access(target);
        undefined_.on_access(target);
        make_room();
    }

    void make_room() {
        if (!checker_.graph_.is_full()) return;
        checker_.forget_accesses();
        ordering_.resume();
    }

    const memory::Allocation* allocation_at(Address address) {
        for (const auto& allocation : recent_allocations_) {
            if (allocation && allocation->contains(address)) return allocation.get();
        }
        auto& slot = recent_allocations_[misses_++ % recent_allocations_.size()];
        return (slot = log_.memory.find(address)).get();
    }

    Checker& checker_;
    FindingLog& log_;
    engine::Block& block_;
    Ordering ordering_;
    RaceCheck races_;
    UndefinedCheck undefined_;
    MeetingCheck meetings_;
    AsyncCopyCheck copies_;
    const u32 shared_begin_;
    std::vector<u8> shared_marks_;
    std::array<std::shared_ptr<const memory::Allocation>, 16> recent_allocations_;
    u32 misses_ = 0;
};

constinit const Plugin kCheckPlugin{
    .name = "check",
    .start = [](const LaunchContext& context) -> std::unique_ptr<LaunchAnalysis> {
        return std::make_unique<Checker>(context.launch, context.kernel_name,
                                         context.kernel_cache.get<KernelFacts>(context.lines), context.device.memory,
                                         context.machine_state.get<OriginTable>());
    },
    .events = {.values = true},
    .one_block_at_a_time = true,
    .needs_every_launch = true,  // Any kernel may write memory that a selected one reads.
    .tracks_writes = true,
};

Checker::Checker(const engine::Launch& launch, std::string kernel_name, const KernelFacts& facts,
                 const memory::AddressSpace& memory, OriginTable& origins)
    : log_(launch, std::move(kernel_name), facts, memory), origins_(origins) {}

Checker::~Checker() = default;

engine::Observer& Checker::add_observer(engine::Block& block) {
    const auto warps = static_cast<u32>(align_up<u64>(block.launch().block.volume(), kWarpSize) / kWarpSize);
    return *listeners_.emplace_back(std::make_unique<Listener>(*this, block, warps));
}

void Checker::forget_accesses() {
    graph_.clear();
    global_shadow_.clear();
    for (const auto& listener : listeners_) listener->forget_accesses();
}

}  // namespace simt::analysis
