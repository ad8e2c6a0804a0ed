#include "backend/sim/work_queue.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/thread.hpp"

namespace simt::backend {
namespace {

// A host that gets this far ahead waits, as it does with a GPU, so that the queue's memory stays bounded.
constexpr std::size_t kLongestQueue = 16384;

}  // namespace

class WorkQueue::Task final : public Marker {
public:
    u64 number = 0;
    u32 device = 0;
    Start start;
    unsigned waits_for = 0;
    std::vector<TaskPointer> successors;
    std::optional<Backend::TimePoint> finished;
    std::shared_ptr<DeviceTime::Booking> booking;
    DeviceTime::Cost cost;
};

class WorkQueue::QueuedStream final : public Stream {
public:
    explicit QueuedStream(StreamKind stream_kind, u32 ordinal) : kind(stream_kind), device(ordinal) {}

    const StreamKind kind;
    const u32 device;
    TaskPointer last;
};

WorkQueue::~WorkQueue() {
    {
        const std::scoped_lock lock(mutex_);
        closing_ = true;
    }
    host_call_ready_.notify_all();
    if (host_call_thread_.joinable()) host_call_thread_.join();
}

std::shared_ptr<Stream> WorkQueue::create_stream(StreamKind kind, u32 device) {
    return std::make_shared<QueuedStream>(kind, device);
}

template <class Done>
void WorkQueue::block_until(std::unique_lock<std::mutex>& lock, Done done) {
    while (!done()) {
        ++blocked_threads_;  // Whoever finishes a task resets it, so that it never counts a thread about to wake.
        task_finished_.wait(lock);
    }
}

std::shared_ptr<Marker> WorkQueue::add(Stream& stream, Start start, const std::shared_ptr<Marker>& after) {
    auto& queued = static_cast<QueuedStream&>(stream);
    auto task = std::make_shared<Task>();
    task->start = std::move(start);

    std::unique_lock lock(mutex_);
    if (task->start && unfinished_.size() >= kLongestQueue &&
        std::this_thread::get_id() != host_call_thread_.get_id()) {
        block_until(lock, [&] { return unfinished_.size() < kLongestQueue; });
    }
    task->number = ++tasks_added_;
    task->device = queued.device;
    DeviceEnds& ends = ends_[queued.device];
    std::vector<std::shared_ptr<DeviceTime::Booking>> booked_before;
    const auto wait_for = [&](const TaskPointer& earlier) {
        if (earlier && device_time_) booked_before.push_back(earlier->booking);
        if (!earlier || earlier->finished) return;
        earlier->successors.push_back(task);
        ++task->waits_for;
    };
    wait_for(queued.last);
    wait_for(std::static_pointer_cast<Task>(after));
    if (queued.kind == StreamKind::Legacy) {
        for (const auto& [number, last] : std::exchange(ends.blocking, {})) wait_for(last);
        ends.legacy = task;
    } else if (queued.kind == StreamKind::Blocking) {
        wait_for(ends.legacy);
        if (queued.last) ends.blocking.erase(queued.last->number);
        ends.blocking[task->number] = task;
    }
    if (device_time_) task->booking = device_time_->book(std::move(booked_before));
    queued.last = unfinished_[task->number] = task;
    const bool is_ready = task->waits_for == 0;
    lock.unlock();

    if (is_ready) run({task});
    return task;
}

void WorkQueue::run(std::vector<TaskPointer> ready) {
    ++working_threads_;
    for (std::size_t i = 0; i < ready.size(); ++i) {
        const TaskPointer task = std::move(ready[i]);
        const Start start = std::exchange(task->start, nullptr);
        if (!start || start(task, task->number)) complete(*task, ready);
    }
    --working_threads_;
}

void WorkQueue::complete(Task& task, std::vector<TaskPointer>& ready) {
    const std::scoped_lock lock(mutex_);
    task.finished = std::chrono::steady_clock::now();
    for (TaskPointer& successor : std::exchange(task.successors, {})) {
        if (--successor->waits_for == 0) ready.push_back(std::move(successor));
    }
    // On the modelled GPU it may not have ended yet, and the legacy stream must still come after it.
    if (!device_time_) ends_[task.device].blocking.erase(task.number);
    if (device_time_) device_time_->finish(*task.booking, task.cost);
    unfinished_.erase(task.number);
    blocked_threads_ = 0;
    task_finished_.notify_all();
}

void WorkQueue::charge(Task& task, DeviceTime::Cost cost) {
    task.cost = {cost.engine, task.cost.nanoseconds + cost.nanoseconds, task.device};
}

void WorkQueue::finish(const TaskPointer& task) {
    std::vector<TaskPointer> ready;
    complete(*task, ready);
    run(std::move(ready));
}

void WorkQueue::add_host_call(Stream& stream, std::function<void()> function) {
    {
        const std::scoped_lock lock(mutex_);
        if (!host_call_thread_.joinable()) host_call_thread_ = start_thread([this] { serve_host_calls(); });
    }
    add(stream, [this, function = std::move(function)](const TaskPointer& task, u64 /*number*/) {
        ++working_threads_;
        const std::scoped_lock lock(mutex_);
        host_calls_.emplace_back([this, function, task] {
            function();
            finish(task);
            --working_threads_;
        });
        host_call_ready_.notify_one();
        return false;
    });
}

void WorkQueue::serve_host_calls() {
    std::unique_lock lock(mutex_);
    while (true) {
        host_call_ready_.wait(lock, [&] { return closing_ || !host_calls_.empty(); });
        if (host_calls_.empty()) return;
        const std::function<void()> call = std::move(host_calls_.front());
        host_calls_.pop_front();
        lock.unlock();
        call();
        lock.lock();
    }
}

std::optional<Backend::TimePoint> WorkQueue::reached(const Marker& marker) {
    const std::scoped_lock lock(mutex_);
    const std::optional<Backend::TimePoint> finished = static_cast<const Task&>(marker).finished;
    if (!finished) last_poll_ = std::chrono::steady_clock::now();
    if (!finished || !device_time_) return finished;
    return Backend::TimePoint(
        std::chrono::nanoseconds(std::llround(device_time_->end_of(*static_cast<const Task&>(marker).booking))));
}

bool WorkQueue::is_idle(Stream& stream) {
    const auto& queued = static_cast<const QueuedStream&>(stream);
    const std::scoped_lock lock(mutex_);
    const bool idle =
        (!queued.last || queued.last->finished) &&
        (queued.kind != StreamKind::Legacy || std::ranges::all_of(ends_[queued.device].blocking, [](const auto& last) {
             return last.second->finished.has_value();
         }));
    if (!idle) last_poll_ = std::chrono::steady_clock::now();
    return idle;
}

void WorkQueue::wait(const Marker& marker) {
    std::unique_lock lock(mutex_);
    block_until(lock, [&] { return static_cast<const Task&>(marker).finished.has_value(); });
    if (device_time_) device_time_->host_waited_for(*static_cast<const Task&>(marker).booking);
}

bool WorkQueue::has_finished(u32 device, u64 last) const {
    return std::none_of(unfinished_.begin(), unfinished_.upper_bound(last),
                        [&](const auto& entry) { return entry.second->device == device; });
}

void WorkQueue::wait_for_all(u32 device) {
    std::unique_lock lock(mutex_);
    const u64 last = tasks_added_;
    block_until(lock, [&] { return has_finished(device, last); });
    if (device_time_) device_time_->host_waited_for_all();
}

bool WorkQueue::wait_for_all(u32 device, std::chrono::milliseconds limit) {
    if (std::this_thread::get_id() == host_call_thread_.get_id()) return true;  // A callback that calls exit().
    const auto deadline = std::chrono::steady_clock::now() + limit;
    std::unique_lock lock(mutex_);
    while (!has_finished(device, tasks_added_) && std::chrono::steady_clock::now() < deadline) {
        ++blocked_threads_;
        task_finished_.wait_for(lock, limit);
    }
    return has_finished(device, tasks_added_);
}

}  // namespace simt::backend
