// The profile plug-in: runs a launch through the timing model.
#pragma once

#include "analysis/plugin.hpp"
#include "timing/gpu.hpp"

namespace simt::timing {

/// Times one launch. The engine runs each block when the modelled GPU has a free slot for it. The block's instruction
/// trace is then replayed in the model, together with those of the other resident blocks.
class Profiler final : public analysis::LaunchAnalysis {
public:
    explicit Profiler(const analysis::LaunchContext& context);
    ~Profiler() override;

    engine::Observer& add_observer(engine::Block& block) override;
    /// The result is a ProfileResult. This also advances the device's clock by the launch's cycles.
    analysis::Output finish() override;

private:
    class Listener;

    SharedGpuState make_chip() const;
    bool times_more_blocks() const;

    const engine::Launch& launch_;
    const analysis::LineTable& lines_;
    const MachineCode& code_;
    const device::Description& device_;
    std::atomic<u64>& device_clock_;
    const u64 first_cycle_;  ///< The device's clock when the launch started.
    LaunchProfile profile_;
    const u64 resident_blocks_;
    Gpu gpu_;
    std::vector<std::unique_ptr<Listener>> listeners_;

    // These count warp instructions of PTX.
    u64 all_instructions_ = 0;
    u64 instructions_of_timed_blocks_ = 0;  ///< Includes the untimed remainder of a block whose trace was cut off.
    u64 timed_instructions_ = 0;

    f64 cycles_at_peak_ = 0;  ///< The scheduler cycles that the kernel's flops would take at the peak rate.
    Cycles last_start_ = 0;   ///< When the last timed block started.
};

extern const analysis::Plugin kProfilePlugin;

}  // namespace simt::timing
