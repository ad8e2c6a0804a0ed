#pragma once

#include <chrono>
#include <deque>
#include <mutex>

#include "backend/gpu/driver.hpp"

namespace simt::backend::cuda {

/// Keeps commands until the GPU has finished them, and then reports the launches among them to the listener.
///
/// After each command its stream sets a flag in pinned host memory. Unlike a callback, that does not stall the stream,
/// and unlike an event, the flag can still be read after a fault. Any thread that calls a member may find work
/// finished, and it then calls the listener with the lock held.
class Completions {
public:
    Completions(Gpu& gpu, Listener& listener) : gpu_(gpu), listener_(listener) {}

    /// Call this right after queueing `command` in `stream`. For a launch, `outcome` holds what is known already.
    void track(CUstream stream, Command command, LaunchOutcome outcome = {});
    /// Tells the listener how a launch ended. Does nothing for other commands.
    void report(const Command& command, LaunchOutcome outcome);

    /// Reports what has finished. True if nothing is left.
    bool collect();
    /// Collects until nothing is left. False if some work outlasts `timeout`. While that work is still running, later
    /// calls return false at once.
    bool wait(std::chrono::seconds timeout);
    /// Reports all that is left as finished, because the context is about to be destroyed.
    void abandon();

private:
    struct Pending {
        u32 flag;
        Command command;
        LaunchOutcome outcome;
        bool is_overdue = false;
    };

    bool is_finished(const Pending& pending) const;
    void finish(Pending& pending, DeviceError error, bool skipped);
    void poll();

    Gpu& gpu_;
    Listener& listener_;
    std::mutex mutex_;
    u32* flags_ = nullptr;
    std::vector<u32> free_flags_;
    std::deque<Pending> pending_;
};

}  // namespace simt::backend::cuda
