#include "engine/builtins/builtins.hpp"

#include "engine/exec/block.hpp"

namespace simt::engine {
namespace {

void arrive_in_cluster(const Step& /*step*/, Warp& warp, isa::Registers /*registers*/, Mask active) {
    Block& block = warp.block();
    for (const unsigned lane : isa::Lanes(active))
        block.cluster()->arrive(block.rank(), warp.index() * kWarpSize + lane);
    block.memory().activity.changed_memory = true;
}

void await_cluster(const Step& step, Warp& warp, isa::Registers registers, Mask active) {
    Block& block = warp.block();
    const Mask passing = isa::lanes_where(active, [&](unsigned lane) {
        return block.cluster() == nullptr ||
               block.cluster()->has_caught_up_with(block.rank(), warp.index() * kWarpSize + lane);
    });
    isa::merge(*step.arguments.slots[0].in<Mask>(registers), passing, active);
    if (passing != active) warp.spins().note_waiting(SpinDetector::kEnough);
}

}  // namespace

Action builtin_action(isa::Builtin builtin) {
    using enum isa::Builtin;
    if (builtin >= Allocate) return call_device_runtime;
    if (builtin >= FindTexel) return use_texture;
    if (builtin >= ArriveInCluster) return builtin == ArriveInCluster ? arrive_in_cluster : await_cluster;
    return [](const Step&, Warp&, isa::Registers, Mask) {};
}

}  // namespace simt::engine
