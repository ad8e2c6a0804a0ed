#include "engine/services.hpp"

#include "engine/block.hpp"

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

Action service_action(isa::Service service) {
    using enum isa::Service;
    if (service >= Allocate) return call_device_runtime;
    if (service >= FindTexel) return use_texture;
    if (service >= ArriveInCluster) return service == ArriveInCluster ? arrive_in_cluster : await_cluster;
    return [](const Step&, Warp&, isa::Registers, Mask) {};
}

}  // namespace simt::engine
