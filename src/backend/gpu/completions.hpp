#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <mutex>

#include "backend/gpu/driver.hpp"

namespace simt::backend::cuda {

/// Finds out which queued work has finished. After each piece the stream sets a flag in host memory: unlike a callback
/// that does not stall the stream, and unlike an event it can still be read after a fault.
class Completions {
public:
    /// Gets the error that ended the work, and whether it ever ran.
    using Done = std::function<void(DeviceError error, bool skipped)>;

    explicit Completions(Gpu& gpu) : gpu_(gpu) {}

    // Each `done` is called by whichever thread finds the work finished.
    void after_launch(CUstream stream, Done done) { add(stream, std::move(done), true); }
    void after_other_work(
        CUstream stream, Done done = [](DeviceError, bool) {}) {
        add(stream, std::move(done), false);
    }

    /// True if nothing is left.
    bool collect();
    /// Collects until nothing is left. False if work outlasts `patience`, and at once while that work still runs.
    bool wait(std::chrono::seconds patience);
    /// For a context that is about to go, with its work.
    void abandon();

private:
    struct Pending {
        u32 flag;
        Done done;
        bool is_launch;
        bool is_overdue = false;
    };

    void add(CUstream stream, Done done, bool is_launch);
    bool is_finished(const Pending& pending) const;
    void finish(const Pending& pending, DeviceError error, bool skipped);
    void poll();

    Gpu& gpu_;
    std::mutex mutex_;
    u32* flags_ = nullptr;
    std::vector<u32> free_flags_;
    std::deque<Pending> pending_;
};

}  // namespace simt::backend::cuda
