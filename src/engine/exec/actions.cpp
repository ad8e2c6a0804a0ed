#include "engine/exec/actions.hpp"

#include "engine/exec/block.hpp"

namespace simt::engine {
namespace {

using ir::Special;
using isa::Registers;

/// What a loop iteration, a call or a look at the clock counts for.
constexpr u64 kCyclesPerTick = 32;
constexpr u64 kPerMillisecond = 1'000'000;  // Nanoseconds.

u64 read_clock(Warp& warp) {
    warp.spins().note_waiting(0);
    warp.block().memory().activity.saw_outside = true;
    for (Observer* const observer : warp.block().observers()) {
        if (const std::optional<u64> cycles = observer->clock(warp.index())) return *cycles;
    }
    return warp.block().device().clock += kCyclesPerTick * (warp.take_ticks() + 1);
}

u64 read_nanoseconds(Warp& warp) {
    const u64 per_millisecond = warp.block().device().description.clock_khz;
    const u64 cycles = read_clock(warp);
    return cycles / per_millisecond * kPerMillisecond + cycles % per_millisecond * kPerMillisecond / per_millisecond;
}

u64 cluster_value(Special special, const Block& block) {
    const ClusterCoordinates place(block.launch(), block.index());
    const Dim3 size = block.launch().cluster;
    switch (special) {
        case Special::ClusteridX: return place.cluster.x;
        case Special::ClusteridY: return place.cluster.y;
        case Special::ClusteridZ: return place.cluster.z;
        case Special::NclusteridX: return place.counts.x;
        case Special::NclusteridY: return place.counts.y;
        case Special::NclusteridZ: return place.counts.z;
        case Special::ClusterCtaidX: return place.within.x;
        case Special::ClusterCtaidY: return place.within.y;
        case Special::ClusterCtaidZ: return place.within.z;
        case Special::ClusterNctaidX: return size.x;
        case Special::ClusterNctaidY: return size.y;
        case Special::ClusterNctaidZ: return size.z;
        case Special::ClusterCtarank: return place.rank;
        default: return size.volume();
    }
}

/// A special register that is the same in all lanes.
[[gnu::noinline]] u64 uniform_value(Special special, Warp& warp) {
    Block& block = warp.block();
    const Launch& launch = block.launch();
    switch (special) {
        case Special::CtaidX: return block.position().x;
        case Special::CtaidY: return block.position().y;
        case Special::CtaidZ: return block.position().z;
        case Special::NtidX: return launch.block.x;
        case Special::NtidY: return launch.block.y;
        case Special::NtidZ: return launch.block.z;
        case Special::NctaidX: return launch.grid.x;
        case Special::NctaidY: return launch.grid.y;
        case Special::NctaidZ: return launch.grid.z;
        case Special::WarpId: return warp.index();
        case Special::NwarpId: return block.device().description.sm.warps;
        case Special::SmId: return block.sm();
        case Special::NsmId: return block.device().description.sm_count;
        case Special::GridId: return launch.id;
        case Special::DynamicSharedSize: return launch.dynamic_shared_bytes;
        case Special::TotalSharedSize: return block.memory().shared_bytes();
        case Special::Clock: return read_clock(warp);
        case Special::ClockHigh: return read_clock(warp) >> 32;
        case Special::GlobalTimer: return read_nanoseconds(warp);
        case Special::GlobalTimerHigh: return read_nanoseconds(warp) >> 32;
        case Special::WorkspaceHigh: return launch.workspace >> 32;
        case Special::WorkspaceLow: return static_cast<u32>(launch.workspace);
        default: return cluster_value(special, block);
    }
}

template <class Bits, class Value>
[[gnu::always_inline]] inline void set_result(const Step& step, Registers registers, Mask active, Value value) {
    Bits* const out = step.arguments.slots[0].in<Bits>(registers);
    const Mask written = active | step.arguments.dead_lanes;
    if (written == isa::kAllLanes) {
        SIMT_EACH_LANE
        for (unsigned lane = 0; lane < kWarpSize; ++lane) out[lane] = static_cast<Bits>(value(lane));
    } else {
        SIMT_EACH_LANE
        for (unsigned lane = 0; lane < kWarpSize; ++lane)
            out[lane] = isa::blend(out[lane], static_cast<Bits>(value(lane)), written, lane);
    }
}

template <class Bits>
[[gnu::always_inline]] inline void read_special(const Step& step, Warp& warp, Registers registers, Mask active) {
    const auto special = static_cast<Special>(step.immediate);
    const auto set = [&](auto value) { set_result<Bits>(step, registers, active, value); };
    switch (special) {
        case Special::TidX:
        case Special::TidY:
        case Special::TidZ: {
            const auto& indices = warp.thread_index(special == Special::TidX ? 0 : special == Special::TidY ? 1 : 2);
            return set([&](unsigned lane) { return indices[lane]; });
        }
        case Special::LaneId: return set([](unsigned lane) { return lane; });
        case Special::LanemaskEq: return set([](unsigned lane) { return isa::kLaneBit[lane]; });
        case Special::LanemaskLt: return set([](unsigned lane) { return isa::kLaneBit[lane] - 1; });
        case Special::LanemaskLe: return set([](unsigned lane) { return 2 * isa::kLaneBit[lane] - 1; });
        case Special::LanemaskGe: return set([](unsigned lane) { return ~(isa::kLaneBit[lane] - 1); });
        case Special::LanemaskGt: return set([](unsigned lane) { return ~(2 * isa::kLaneBit[lane] - 1); });
        default: return set([value = uniform_value(special, warp)](unsigned) { return value; });
    }
}

template <class Bits>
[[gnu::always_inline]] inline void read_frame_address(const Step& step, Warp& warp, Registers registers, Mask active) {
    const Address address = kFirstLocalAddress + warp.frame().local_begin + static_cast<u64>(step.immediate);
    set_result<Bits>(step, registers, active, [&](unsigned) { return address; });
}

template <class Value, class A>
void note_poll(const Step& step, Warp& warp, Registers registers, Mask active) {
    constexpr u64 kMixer = 0x9e3779b97f4a7c15;
    const Value* const values = step.arguments.slots[0].in<Value>(registers);
    const A* const addresses = step.arguments.slots[1].in<A>(registers);
    u64 signature = active;
    for (const unsigned lane : isa::Lanes(active))
        signature = std::rotl(signature, 7) + (values[lane] * kMixer ^ addresses[lane]);
    warp.spins().note(&step, signature, static_cast<u32>(step.immediate));
}

}  // namespace

Action special_reader(isa::Storage result, isa::VectorUnit unit) {
    return (result == isa::Storage::Wide ? isa::for_each_unit<&read_special<u64>>()
                                         : isa::for_each_unit<&read_special<u32>>())[unit];
}

Action frame_address_reader(isa::Storage result, isa::VectorUnit unit) {
    return (result == isa::Storage::Wide ? isa::for_each_unit<&read_frame_address<u64>>()
                                         : isa::for_each_unit<&read_frame_address<u32>>())[unit];
}

Action poll_noter(isa::Storage value, isa::Storage address) {
    if (value == isa::Storage::Wide) return address == isa::Storage::Wide ? note_poll<u64, u64> : note_poll<u64, u32>;
    return address == isa::Storage::Wide ? note_poll<u32, u64> : note_poll<u32, u32>;
}

void test_address(const Step& step, Warp& warp, Registers registers, Mask active) {
    const ir::Kernel& kernel = warp.block().program().kernel;
    const ir::Space wanted = step.instruction->space;
    const u64* const addresses = step.arguments.slots[1].in<u64>(registers);
    const Mask inside = isa::lanes_where(active, [&](unsigned lane) {
        if (addresses[lane] - kernel.constant_bank < kernel.constant_bytes) return wanted == ir::Space::Constant;
        const ir::Space space = space_of(addresses[lane]);
        if (space == ir::Space::Shared && !step.instruction->modifiers.has(isa::Modifier::SharedCluster))
            return space == wanted && addresses[lane] - memory::kSharedWindow < isa::kClusterStride;
        return space == wanted || (space == ir::Space::Parameter && wanted == ir::Space::Global);
    });
    isa::merge(*step.arguments.slots[0].in<Mask>(registers), inside, active);
}

void sleep(const Step& step, Warp& warp, Registers registers, Mask active) {
    const u64 nanoseconds = std::min<u64>(step.arguments.slots[0].in<u32>(registers)[isa::first_lane(active)],
                                          kPerMillisecond);  // PTX's longest.
    Device& device = warp.block().device();
    device.clock += align_up(nanoseconds * device.description.clock_khz, kPerMillisecond) / kPerMillisecond;
    warp.spins().note_waiting(SpinDetector::kSleep);
}

void full_fence(const Step& /*step*/, Warp& /*warp*/, Registers /*registers*/, Mask /*active*/) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
}

void ordering_fence(const Step& /*step*/, Warp& /*warp*/, Registers /*registers*/, Mask /*active*/) {
    std::atomic_thread_fence(std::memory_order_acq_rel);
}

}  // namespace simt::engine
