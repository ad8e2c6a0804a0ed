#pragma once

#include <deque>
#include <map>
#include <thread>

#include "backend/backend.hpp"
#include "backend/sim/device_time.hpp"
#include "support/spinning_condition.hpp"

namespace simt::backend {

/// The streams of a machine's devices: work, and what each piece waits for.
class WorkQueue {
public:
    class Task;
    using TaskPointer = std::shared_ptr<Task>;

    /// Starts a task's work. It returns true if the work is done, and otherwise `finish` is called later.
    using Start = std::function<bool(const TaskPointer& task, u64 number)>;

    /// With `models_time`, markers are reached at the times that follow from charge().
    explicit WorkQueue(bool models_time) : device_time_(models_time ? std::make_unique<DeviceTime>() : nullptr) {}
    ~WorkQueue();

    static std::shared_ptr<Stream> create_stream(StreamKind kind, u32 device);

    /// `start` runs on whichever thread makes the task ready, this one included. It may be empty.
    std::shared_ptr<Marker> add(Stream& stream, Start start, const std::shared_ptr<Marker>& after = nullptr);
    /// For work that may block: it runs on a thread kept for the purpose.
    void add_host_call(Stream& stream, std::function<void()> function);
    /// Adds to what a running task would take on a GPU.
    static void charge(Task& task, DeviceTime::Cost cost);
    void finish(const TaskPointer& task);

    std::optional<Backend::TimePoint> reached(const Marker& marker);
    bool is_idle(Stream& stream);
    void wait(const Marker& marker);
    void wait_for_all(u32 device);
    /// False if work remains after `limit`.
    bool wait_for_all(u32 device, std::chrono::milliseconds limit);

    /// What the host is doing about the device. These take no lock.
    bool host_is_blocked() const { return blocked_threads_ > 0; }
    bool host_is_working() const { return working_threads_ > 0; }
    Backend::TimePoint last_poll() const { return last_poll_; }

private:
    class QueuedStream;

    struct DeviceEnds {
        TaskPointer legacy;
        std::map<u64, TaskPointer> blocking;  ///< Unfinished ends of Blocking streams, by their number.
    };

    /// Whether the device has finished its tasks up to that number.
    bool has_finished(u32 device, u64 last) const;
    void run(std::vector<TaskPointer> ready);
    void complete(Task& task, std::vector<TaskPointer>& ready);
    template <class Done>
    void block_until(std::unique_lock<std::mutex>& lock, Done done);
    void serve_host_calls();

    std::mutex mutex_;
    const std::unique_ptr<DeviceTime> device_time_;
    SpinningCondition task_finished_;
    u64 tasks_added_ = 0;
    std::map<u64, TaskPointer> unfinished_;
    std::map<u32, DeviceEnds> ends_;

    std::atomic<unsigned> blocked_threads_ = 0;
    std::atomic<unsigned> working_threads_ = 0;
    std::atomic<Backend::TimePoint> last_poll_{};

    std::condition_variable host_call_ready_;
    std::deque<std::function<void()>> host_calls_;
    bool closing_ = false;
    std::thread host_call_thread_;
};

}  // namespace simt::backend
