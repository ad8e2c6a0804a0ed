#include "backend/gpu/completions.hpp"

#include <algorithm>
#include <numeric>
#include <thread>
#include <utility>

#include "backend/compare/comparer.hpp"

namespace simt::backend::cuda {
namespace {

using namespace std::chrono_literals;

/// A host that gets this many commands ahead of the GPU has to wait.
constexpr u32 kFlags = 16384;

}  // namespace

void Completions::report(const Command& command, LaunchOutcome outcome) {
    const Launch* const launch = command.as<Launch>();
    if (launch == nullptr) return;
    if (!outcome.skipped && std::ranges::none_of(outcome.findings, &Finding::ended_launch)) {
        if (auto finding = gpu_finding(outcome.error, launch->name)) outcome.findings.push_back(*std::move(finding));
    }
    listener_.on_launch_finished(0, *launch, command.host_line, std::move(outcome));
}

void Completions::track(CUstream stream, Command command, LaunchOutcome outcome) {
    std::unique_lock lock(mutex_);
    if (flags_ == nullptr) {
        void* memory = nullptr;
        if (!gpu_.check(gpu_->cuMemHostAlloc(&memory, kFlags * sizeof *flags_, CU_MEMHOSTALLOC_DEVICEMAP),
                        "pin memory")) {
            return report(command, {.error = gpu_.sticky_error(), .skipped = true});
        }
        flags_ = static_cast<u32*>(memory);
        free_flags_.resize(kFlags);
        std::iota(free_flags_.begin(), free_flags_.end(), 0);
    }
    for (; !pending_.empty() && is_finished(pending_.front()); pending_.pop_front())
        finish(pending_.front(), DeviceError::None, false);
    while (free_flags_.empty()) {
        lock.unlock();
        poll();
        collect();
        lock.lock();
    }
    const u32 flag = free_flags_.back();
    flags_[flag] = 0;
    gpu_.check(gpu_->cuStreamWriteValue32(stream, reinterpret_cast<CUdeviceptr>(flags_ + flag), 1, 0),
               "follow a stream");
    free_flags_.pop_back();
    pending_.push_back({flag, std::move(command), std::move(outcome)});
}

bool Completions::is_finished(const Pending& pending) const {
    return __atomic_load_n(flags_ + pending.flag, __ATOMIC_ACQUIRE) != 0;
}

void Completions::finish(Pending& pending, DeviceError error, bool skipped) {
    free_flags_.push_back(pending.flag);
    pending.outcome.error = error;
    pending.outcome.skipped = skipped;
    report(pending.command, std::move(pending.outcome));
}

bool Completions::collect() {
    const std::scoped_lock lock(mutex_);
    const DeviceError error = gpu_.sticky_error();
    // The driver does not say which kernel faulted. With one stream, it is the first that did not finish.
    bool blamed = false;
    for (Pending& pending : std::exchange(pending_, {})) {
        if (is_finished(pending)) {
            finish(pending, DeviceError::None, false);
        } else if (error != DeviceError::None) {
            finish(pending, error, pending.command.as<Launch>() == nullptr || std::exchange(blamed, true));
        } else {
            pending_.push_back(std::move(pending));
        }
    }
    return pending_.empty();
}

void Completions::poll() {
    std::this_thread::sleep_for(20us);
    if (gpu_.is_lost(gpu_->cuStreamQuery(gpu_.own_stream())) && gpu_.sticky_error() == DeviceError::None) abandon();
}

bool Completions::wait(std::chrono::seconds timeout) {
    const auto deadline = std::chrono::steady_clock::now() + timeout;
    while (!collect()) {
        poll();
        const std::scoped_lock lock(mutex_);
        if (std::chrono::steady_clock::now() > deadline) {
            for (Pending& pending : pending_) pending.is_overdue = true;
        }
        if (std::ranges::any_of(pending_, &Pending::is_overdue)) return false;
    }
    return true;
}

void Completions::abandon() {
    const std::scoped_lock lock(mutex_);
    for (Pending& pending : std::exchange(pending_, {})) finish(pending, DeviceError::None, false);
    flags_ = nullptr;
}

}  // namespace simt::backend::cuda
