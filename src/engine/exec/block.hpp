#pragma once

#include <deque>
#include <utility>

#include "engine/exec/barriers.hpp"
#include "engine/exec/block_memory.hpp"
#include "engine/exec/cluster.hpp"

namespace simt::engine {

/// Why a block stopped running.
enum class Slice {
    Finished,
    Failed,    ///< Its result has the fault.
    Stopped,   ///< It was told to.
    GivesWay,  ///< It seems to wait for something outside it, or has run long.
    Stuck,     ///< It will repeat itself until someone else changes memory.
};

/// A thread block: warps, barriers and shared memory. It is used for one block of a launch after another.
class Block {
public:
    Block(const Launch& launch, Device& device, Clusters& clusters);
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;

    void start(u64 index, u32 sm);

    /// Runs warps in turn, unless `stop_from` is at or below this block's index. `epoch` changes whenever memory
    /// may have been changed from outside the block.
    Slice run(u64 epoch, const std::atomic<u64>& stop_from);

    /// Whether the last slice may have changed memory.
    bool may_have_written() const { return may_have_written_; }
    /// The epoch throughout which a Stuck block was seen to repeat itself.
    u64 stuck_epoch() const { return watch_epoch_; }
    /// With where each warp is.
    Fault stoppage(Fault::Kind kind) const;

    /// What the blocks that ran here have produced since the last call.
    LaunchResult take_result() { return std::exchange(result_, {}); }

    const Launch& launch() const { return launch_; }
    const Program& program() const { return *launch_.program; }
    Device& device() const { return device_; }
    u64 index() const { return index_; }
    Dim3 position() const { return position_; }
    u32 sm() const { return sm_; }
    /// Null unless the launch has clusters.
    Cluster* cluster() const { return cluster_; }
    u32 rank() const { return rank_; }
    BlockMemory& memory() { return memory_; }
    BlockOutput& output();

    std::span<Observer* const> observers() const { return observers_; }

    template <class Event, class... Facts>
    void announce(Event event, const Facts&... facts) {
        for (Observer* const observer : observers_) (observer->*event)(facts...);
    }

private:
    /// How the turns of one round ended.
    struct Round {
        bool worked = false;
        bool spun = false;
        bool preempted = false;
        bool asserted = false;
    };

    Slice run_rounds(u64 epoch, const std::atomic<u64>& stop_from);
    Round run_round();
    void heed_time() const;
    void join_cluster();
    void leave_cluster();
    std::optional<Slice> look_for_cycle(u64 epoch);
    bool has_waited_long();
    bool release_parked();

    const Launch& launch_;
    Device& device_;
    LaunchResult result_;
    BlockMemory memory_;
    std::deque<Warp> warps_;
    std::vector<Warp*> order_;
    std::vector<Observer*> observers_;
    Barriers barriers_;
    u32 unfinished_ = 0;  ///< A bit for each warp.
    u32 ready_ = 0;
    u32 past_syncthreads_ = 0;  ///< Those that wait after a Turn of that name.
    u64 index_ = 0;
    Dim3 position_;
    u32 sm_ = 0;
    Clusters& clusters_;
    Cluster* cluster_ = nullptr;
    u32 rank_ = 0;

    CycleDetector cycles_;
    u64 watch_epoch_ = 0;
    bool disturbed_ = false;  ///< Since the watch began.
    bool may_have_written_ = false;
    u64 long_rounds_ = 0;
    u64 polling_rounds_ = 0;
};

}  // namespace simt::engine
