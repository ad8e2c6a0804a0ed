#pragma once

#include "timing/gpu.hpp"

namespace simt::timing {

/// Times one launch. Each block runs in the engine when the modelled GPU has room for it, and its trace is replayed
/// there among those of the other resident blocks. Blocks must run one at a time, in a program that announces counts
/// and all accesses.
class Profiler final : public engine::Analysis {
public:
    /// `first_cycle` is what clock() counts from.
    Profiler(const engine::Launch& launch, const analysis::LineTable& lines, const MachineCode& code,
             const device::Description& device, Occupancy occupancy, bool wants_details, u64 first_cycle);
    ~Profiler() override;

    engine::Observer& add_observer(engine::Block& block) override;

    /// For when the launch has ended.
    LaunchProfile finish();

private:
    class Listener;

    Chip make_chip() const;
    bool takes_more_blocks() const;

    const engine::Launch& launch_;
    const analysis::LineTable& lines_;
    const MachineCode& code_;
    const device::Description& device_;
    const u64 first_cycle_;
    LaunchProfile profile_;
    const u64 resident_blocks_;
    Gpu gpu_;
    std::vector<std::unique_ptr<Listener>> listeners_;

    // Instructions, as the PTX counts them:
    u64 all_ = 0;
    u64 in_timed_blocks_ = 0;
    u64 timed_ = 0;
    f64 cycles_at_peak_ = 0;
    Cycles last_start_ = 0;
};

}  // namespace simt::timing
