#pragma once

#include <chrono>
#include <functional>
#include <list>
#include <map>
#include <thread>

#include "engine/launch.hpp"
#include "engine/schedule/sms.hpp"
#include "support/spinning_condition.hpp"

namespace simt::engine {

class Block;

/// The block scheduler. It places blocks on SMs in order, and host threads run them, each one block at a time to its
/// end. Only a block that gives way stays resident while others start, which is all that a waiting block needs.
class Scheduler {
public:
    /// Asked while every resident block has been stuck for so long: can nothing outside them come to help?
    using IsDeadlocked = std::function<bool(std::chrono::steady_clock::duration)>;
    /// Called on a worker thread.
    using OnFinish = std::function<void(LaunchResult)>;

    Scheduler(Device& device, unsigned jobs, IsDeadlocked is_deadlocked);
    ~Scheduler();

    /// Throws a Failure if the host cannot start a thread.
    void submit(std::shared_ptr<const Launch> launch, OnFinish on_finish);

    /// Tells waiting blocks that the host has written device memory.
    void memory_changed();
    /// Ends the launches submitted so far, without a fault.
    void stop_all();

    struct Statistics {
        u64 batches_finished = 0;
        u64 yields = 0;
    };
    Statistics statistics();

private:
    struct Run;
    /// Blocks that run one after another in one place on an SM.
    struct Batch {
        Run* run = nullptr;
        u32 sm = 0;
        u64 next = 0;  ///< Positions in the order of dispatch.
        u64 end = 0;
        std::unique_ptr<Block> block;
        bool resumes = false;  ///< `block` has given way before, and `next` is its position.
        std::optional<u64> stuck_epoch;
    };

    void work();
    std::optional<Batch> take_batch(bool prefer_resident);
    std::optional<Batch> take_new();
    std::optional<Batch> take_resident();
    void run_batch(Batch batch, std::unique_lock<std::mutex>& lock);
    void retire(Batch batch);
    void stop(Run& run, u64 from_block);
    bool finish_a_run(std::unique_lock<std::mutex>& lock);
    void wait_for_work(std::unique_lock<std::mutex>& lock);
    void declare_deadlock();

    Device& device_;
    const unsigned jobs_;
    const IsDeadlocked is_deadlocked_;

    std::mutex mutex_;
    SpinningCondition work_changed_;
    Sms sms_;
    std::map<u64, std::unique_ptr<Run>> runs_;  ///< By launch id.
    std::list<Batch> resident_;                 ///< Blocks that gave way, the longest ago first.
    unsigned busy_workers_ = 0;
    u64 epoch_ = 0;  ///< Rises when memory may have changed.
    std::optional<std::pair<u64, std::chrono::steady_clock::time_point>> stuck_since_;
    Statistics statistics_;
    bool closing_ = false;
    std::vector<std::thread> workers_;
};

}  // namespace simt::engine
