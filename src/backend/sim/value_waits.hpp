#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "backend/command.hpp"
#include "memory/address_space.hpp"

namespace simt::backend {

/// The streams of one device that are waiting for a value in memory. Host code and kernels store to memory without
/// telling anybody, so a thread polls it, as a GPU's front end does.
class ValueWaits {
public:
    /// While `should_give_up()` is true, every wait counts as over.
    explicit ValueWaits(std::function<bool()> should_give_up) : should_give_up_(std::move(should_give_up)) {}
    ~ValueWaits();

    /// True if the wait is over already. Otherwise the polling thread calls `on_over` later. `allocation` holds the
    /// address.
    bool start(const WaitValue& wait, std::shared_ptr<const memory::Allocation> allocation,
               std::function<void()> on_over);

    /// Whether any stream is waiting. This takes no lock.
    bool any() const { return count_ > 0; }

private:
    struct Entry {
        WaitValue wait;
        std::shared_ptr<const memory::Allocation> allocation;
        std::function<void()> on_over;
    };

    bool is_over(const Entry& entry) const;
    void poll();

    const std::function<bool()> should_give_up_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::vector<Entry> entries_;
    std::atomic<u64> count_ = 0;
    bool closing_ = false;
    std::thread thread_;
};

}  // namespace simt::backend
