#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "support/types.hpp"

namespace simt {

/// A condition variable whose waiters spin briefly before they sleep, because waking a thread takes longer than a small
/// launch. Call every member with the lock held. A wait may return spuriously.
class SpinningCondition {
public:
    void notify_one() {
        ++generation_;
        sleepers_.notify_one();
    }

    void notify_all() {
        ++generation_;
        sleepers_.notify_all();
    }

    void wait(std::unique_lock<std::mutex>& lock) {
        if (!spin(lock)) sleepers_.wait(lock);
    }

    void wait_for(std::unique_lock<std::mutex>& lock, std::chrono::milliseconds limit) {
        sleepers_.wait_for(lock, limit);
    }

private:
    bool spin(std::unique_lock<std::mutex>& lock) {
        const u64 seen = generation_;
        lock.unlock();
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(50);
        while (generation_ == seen && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
        lock.lock();
        return generation_ != seen;
    }

    std::atomic<u64> generation_ = 0;
    std::condition_variable sleepers_;
};

}  // namespace simt
