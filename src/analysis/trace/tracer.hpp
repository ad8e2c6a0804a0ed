#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "analysis/line_table.hpp"

namespace simt::analysis {

/// Traces one launch. Its observers only add and keep the earliest example, so the result does not depend on which
/// of them saw which block.
class Tracer final : public engine::Analysis {
public:
    Tracer(const LineTable& table, TraceRequest request, u32 first_shared_address);
    ~Tracer() override;

    engine::Observer& add_observer(engine::Block& block) override;

    /// For when the launch has ended.
    LaunchTrace finish();

private:
    class Listener;

    const LineTable& table_;
    const TraceRequest request_;
    const u32 first_shared_address_;
    std::atomic<u64> blocks_done_ = 0;
    std::mutex mutex_;
    std::vector<std::unique_ptr<Listener>> listeners_;
};

}  // namespace simt::analysis
