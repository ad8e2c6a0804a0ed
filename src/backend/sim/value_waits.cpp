#include "backend/sim/value_waits.hpp"

#include <algorithm>

#include "support/thread.hpp"

namespace simt::backend {
namespace {

using namespace std::chrono_literals;

template <class Word>
bool holds(WaitValue::Condition condition, std::byte* memory, u64 wanted) {
    const Word found = std::atomic_ref(*reinterpret_cast<Word*>(memory)).load();
    const auto value = static_cast<Word>(wanted);
    switch (condition) {
        case WaitValue::Condition::AtLeast: return static_cast<std::make_signed_t<Word>>(found - value) >= 0;
        case WaitValue::Condition::Equal: return found == value;
        case WaitValue::Condition::And: return (found & value) != 0;
        case WaitValue::Condition::Nor: return ~(found | value) != 0;
    }
    return true;
}

}  // namespace

ValueWaits::~ValueWaits() {
    {
        const std::scoped_lock lock(mutex_);
        closing_ = true;
    }
    changed_.notify_one();
    if (thread_.joinable()) thread_.join();
}

bool ValueWaits::is_over(const Entry& entry) const {
    if (should_give_up_() || !entry.allocation) return true;
    const auto& [address, value, bytes, condition] = entry.wait;
    std::byte* const memory = entry.allocation->host + (address - entry.allocation->address);
    return bytes == sizeof(u32) ? holds<u32>(condition, memory, value) : holds<u64>(condition, memory, value);
}

bool ValueWaits::start(const WaitValue& wait, std::shared_ptr<const memory::Allocation> allocation,
                       std::function<void()> on_over) {
    Entry entry{wait, std::move(allocation), std::move(on_over)};
    if (is_over(entry)) return true;
    const std::scoped_lock lock(mutex_);
    if (!thread_.joinable()) thread_ = start_thread([this] { poll(); });
    entries_.push_back(std::move(entry));
    ++count_;
    changed_.notify_one();
    return false;
}

void ValueWaits::poll() {
    std::unique_lock lock(mutex_);
    while (!closing_) {
        const auto over = std::ranges::find_if(entries_, [&](const Entry& entry) { return is_over(entry); });
        if (over != entries_.end()) {
            const std::function<void()> on_over = std::move(over->on_over);
            entries_.erase(over);
            lock.unlock();
            on_over();
            --count_;
            lock.lock();
        } else if (entries_.empty()) {
            changed_.wait(lock);
        } else {
            changed_.wait_for(lock, 100us);
        }
    }
}

}  // namespace simt::backend
