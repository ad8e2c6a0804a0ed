#include "engine/schedule/scheduler.hpp"

#include <algorithm>
#include <utility>

#include "device/occupancy.hpp"
#include "engine/exec/block.hpp"
#include "engine/schedule/block_order.hpp"
#include "support/failure.hpp"
#include "support/interruption.hpp"
#include "support/thread.hpp"

namespace simt::engine {
namespace {

// Large grids go out in batches, to spare the lock. Small ones spread over the SMs a block at a time.
constexpr u64 kBatchesPerSm = 16;
constexpr u64 kLargestBatch = 64;

/// Registers are left out. Our count is an estimate, and one too high would deadlock blocks that a GPU holds at once.
device::BlockShape shape_of(const Launch& launch) {
    return {.threads = static_cast<u32>(launch.block.volume()),
            .registers_per_thread = 1,
            .shared_bytes = launch.program->kernel.static_shared_bytes + launch.dynamic_shared_bytes};
}

}  // namespace

/// A launch in progress.
struct Scheduler::Run {
    Run(std::shared_ptr<const Launch> what, OnFinish callback, const Device& device)
        : launch(std::move(what)),
          on_finish(std::move(callback)),
          footprint(device::footprint(device.description, shape_of(*launch))),
          batch_size(
              std::clamp<u64>(launch->grid.volume() / (device.description.sm_count * kBatchesPerSm), 1, kLargestBatch)),
          order(
              launch->grid.volume() / launch->cluster.volume(),
              std::max<u64>(u64{device.description.sm_count} *
                                device::blocks_per_sm(device.description, shape_of(*launch)) / launch->cluster.volume(),
                            1),
              device.seed),
          waiting{{launch->grid.volume(), 0}} {}

    const std::shared_ptr<const Launch> launch;
    const OnFinish on_finish;
    const device::SmResources footprint;
    const u64 batch_size;
    const BlockOrder order;  ///< Of clusters.
    Clusters clusters;

    std::map<u64, u64> waiting;  ///< Positions not yet dispatched: the end of each range, and its start.
    u64 batches_out = 0;
    u32 batches_running = 0;
    /// After a fault, lower blocks that are running go on, so that the one reported does not depend on timing.
    std::atomic<u64> stop_from = ~u64{0};
    std::vector<std::unique_ptr<Block>> spare_blocks;
    LaunchResult result;

    u64 block_at(u64 position) const {
        const u64 size = launch->cluster.volume();
        return size == 1 ? order[position]
                         : block_of_cluster(*launch, order[position / size], static_cast<u32>(position % size));
    }
    bool is_busy() const { return launch->is_serial() && batches_running > 0; }
    bool is_stopped() const { return stop_from != ~u64{0}; }
};

Scheduler::Scheduler(Device& device, unsigned jobs, IsDeadlocked is_deadlocked)
    : device_(device), jobs_(jobs), is_deadlocked_(std::move(is_deadlocked)), sms_(device.description) {}

Scheduler::~Scheduler() {
    stop_all();
    {
        const std::scoped_lock lock(mutex_);
        closing_ = true;
        work_changed_.notify_all();
    }
    for (std::thread& worker : workers_) worker.join();
}

void Scheduler::submit(std::shared_ptr<const Launch> launch, OnFinish on_finish) {
    const u64 blocks = launch->is_serial() ? 1 : launch->grid.volume();
    const u64 id = launch->id;
    auto run = std::make_unique<Run>(std::move(launch), std::move(on_finish), device_);
    const std::scoped_lock lock(mutex_);
    while (workers_.size() < std::min<u64>(jobs_, runs_.size() + blocks))
        workers_.push_back(start_thread([this] { work(); }));
    runs_[id] = std::move(run);
    if (blocks == 1) {
        work_changed_.notify_one();
    } else {
        work_changed_.notify_all();
    }
}

void Scheduler::memory_changed() {
    const std::scoped_lock lock(mutex_);
    ++epoch_;
    if (!resident_.empty()) work_changed_.notify_all();
}

void Scheduler::stop_all() {
    const std::scoped_lock lock(mutex_);
    for (const auto& [id, run] : runs_) stop(*run, 0);
}

Scheduler::Statistics Scheduler::statistics() {
    const std::scoped_lock lock(mutex_);
    return statistics_;
}

void Scheduler::stop(Run& run, u64 from_block) {
    run.stop_from = std::min<u64>(run.stop_from, from_block);
    run.waiting.clear();
    for (auto batch = resident_.begin(); batch != resident_.end();) {
        if (batch->run == &run) {
            retire(std::move(*batch));
            batch = resident_.erase(batch);
        } else {
            ++batch;
        }
    }
    work_changed_.notify_all();
}

void Scheduler::work() {
    std::unique_lock lock(mutex_);
    // Alternating keeps new blocks from starving resident ones, and resident ones from keeping new blocks out.
    bool prefer_resident = false;
    while (!closing_ || !runs_.empty()) {
        if (finish_a_run(lock)) continue;
        if (std::optional<Batch> batch = take_batch(prefer_resident)) {
            prefer_resident = !batch->resumes;
            run_batch(std::move(*batch), lock);
        } else {
            wait_for_work(lock);
        }
    }
    work_changed_.notify_all();
}

std::optional<Scheduler::Batch> Scheduler::take_batch(bool prefer_resident) {
    std::optional<Batch> batch = prefer_resident ? take_resident() : take_new();
    if (!batch) batch = prefer_resident ? take_new() : take_resident();
    return batch;
}

std::optional<Scheduler::Batch> Scheduler::take_new() {
    for (const auto& [id, run] : runs_) {
        if (run->waiting.empty() || run->is_busy()) continue;
        auto& [end, begin] = *run->waiting.begin();
        const std::optional<u32> sm = sms_.place(run->footprint, begin / run->batch_size);
        if (!sm) continue;

        Batch batch{.run = run.get(), .sm = *sm, .next = begin, .end = std::min(end, begin + run->batch_size)};
        begin = batch.end;
        if (begin == end) run->waiting.erase(run->waiting.begin());
        ++run->batches_out;
        if (!run->spare_blocks.empty()) {
            batch.block = std::move(run->spare_blocks.back());
            run->spare_blocks.pop_back();
        }
        return batch;
    }
    return std::nullopt;
}

std::optional<Scheduler::Batch> Scheduler::take_resident() {
    const auto found = std::find_if(resident_.begin(), resident_.end(), [&](const Batch& batch) {
        return batch.stuck_epoch != epoch_ && !batch.run->is_busy();
    });
    if (found == resident_.end()) return std::nullopt;
    Batch batch = std::move(*found);
    resident_.erase(found);
    return batch;
}

void Scheduler::run_batch(Batch batch, std::unique_lock<std::mutex>& lock) {
    Run& run = *batch.run;
    const u64 epoch = epoch_;
    ++busy_workers_;
    ++run.batches_running;
    lock.unlock();
    Slice slice = Slice::Finished;
    bool may_have_written = false;
    LaunchResult result;
    try {
        if (!batch.block) batch.block = std::make_unique<Block>(*run.launch, device_, run.clusters);
        for (; batch.next < batch.end; ++batch.next) {
            if (!std::exchange(batch.resumes, false)) batch.block->start(run.block_at(batch.next), batch.sm);
            slice = batch.block->run(epoch, run.stop_from);
            may_have_written |= slice == Slice::Finished || batch.block->may_have_written();
            if (slice != Slice::Finished) break;
        }
        result = batch.block->take_result();
    } catch (const Failure& failure) {
        slice = Slice::Failed;
        result.failure = failure.what();
    } catch (const std::bad_alloc&) {
        slice = Slice::Failed;
        result.failure = "the host ran out of memory while simulating the kernel";
    }
    lock.lock();
    --busy_workers_;
    --run.batches_running;

    if (may_have_written) ++epoch_;
    if (may_have_written && !resident_.empty()) work_changed_.notify_all();
    if (slice == Slice::Failed) stop(run, result.fault ? result.fault->block : 0);
    run.result.merge(std::move(result));
    if ((slice != Slice::GivesWay && slice != Slice::Stuck) || run.is_stopped()) return retire(std::move(batch));

    if (batch.next + 1 < batch.end) run.waiting[batch.end] = batch.next + 1;
    batch.end = batch.next + 1;
    batch.resumes = true;
    ++statistics_.yields;
    batch.stuck_epoch = slice == Slice::Stuck ? std::optional(batch.block->stuck_epoch()) : std::nullopt;
    resident_.push_back(std::move(batch));
}

void Scheduler::retire(Batch batch) {
    Run& run = *batch.run;
    sms_.vacate(run.footprint, batch.sm);
    --run.batches_out;
    ++statistics_.batches_finished;
    // A block that was stopped is kept too, since others of its cluster may still reach its memory.
    if (batch.block) run.spare_blocks.push_back(std::move(batch.block));
}

bool Scheduler::finish_a_run(std::unique_lock<std::mutex>& lock) {
    const auto done = std::find_if(runs_.begin(), runs_.end(), [](const auto& entry) {
        return entry.second->waiting.empty() && entry.second->batches_out == 0;
    });
    if (done == runs_.end()) return false;
    std::unique_ptr<Run> run = std::move(done->second);
    runs_.erase(done);
    if (!runs_.empty()) work_changed_.notify_all();
    ++busy_workers_;  // What the stream does next may be what a waiting block needs.
    lock.unlock();

    LaunchResult& result = run->result;
    if (result.fault && result.fault->kind != Fault::Kind::Deadlock) {
        std::erase_if(result.output, [&](const BlockOutput& output) { return output.block > result.fault->block; });
    }
    std::stable_sort(result.output.begin(), result.output.end(),
                     [](const auto& a, const auto& b) { return a.block < b.block; });
    run->on_finish(std::move(result));
    run.reset();

    lock.lock();
    --busy_workers_;
    return true;
}

void Scheduler::wait_for_work(std::unique_lock<std::mutex>& lock) {
    if (resident_.empty() || busy_workers_ > 0) return work_changed_.wait(lock);

    // Every resident block is stuck, and no other fits.
    const auto now = std::chrono::steady_clock::now();
    if (!stuck_since_ || stuck_since_->first != epoch_) stuck_since_ = {epoch_, now};
    if (is_interrupted || is_deadlocked_(now - stuck_since_->second)) return declare_deadlock();
    work_changed_.wait_for(lock, std::chrono::milliseconds(20));
}

void Scheduler::declare_deadlock() {
    const auto age = [](const Batch& batch) { return std::pair(batch.run->launch->id, batch.block->index()); };
    const Batch& first = *std::min_element(resident_.begin(), resident_.end(),
                                           [&](const Batch& a, const Batch& b) { return age(a) < age(b); });
    Run& run = *first.run;
    Fault fault = first.block->stoppage(Fault::Kind::Deadlock);
    fault.stuck_blocks = run.batches_out;
    for (const auto& [end, begin] : run.waiting) fault.unstarted_blocks += end - begin;
    run.result.fault = std::move(fault);
    stop(run, 0);
}

}  // namespace simt::engine
