// Two detectors that tell a loop that is waiting from one that is working.
#pragma once

#include <array>
#include <cstring>
#include <utility>
#include <vector>

#include "support/types.hpp"

namespace simt::engine {

/// Detects a warp whose volatile loads and atomics keep returning the same values. It is a cheap heuristic, so it only
/// decides what runs next, and never declares a deadlock.
class SpinDetector {
public:
    // Weights: how strongly one repeated value suggests spinning. A volatile load may be a loop's ordinary input, but
    // an atomic that keeps returning the same value is almost certainly a failed attempt.
    static constexpr u32 kLoad = 1;
    static constexpr u32 kAtomic = 8;
    static constexpr u32 kSleep = 8;
    static constexpr u32 kThreshold = 32;

    /// `signature` is a hash of the lanes, addresses and values of one poll. `access` numbers the instruction. It must
    /// not depend on the Events compiled for, or an analysis could change the order in which warps run.
    void record(u32 access, u64 signature, u32 weight) {
        u64& last = signatures_[access % signatures_.size()];
        evidence_ = std::exchange(last, signature) == signature ? evidence_ + weight : 0;
        polled_ = true;
    }

    /// Records a sleep or a failed wait. A read of the clock is recorded with a weight of 0.
    void record_wait(u32 weight) {
        evidence_ += weight;
        polled_ = true;
    }

    bool is_spinning() const { return evidence_ >= kThreshold; }
    const u32* evidence() const { return &evidence_; }
    void forget() { evidence_ = 0; }
    bool take_polled() { return std::exchange(polled_, false); }

    void restart() {
        if (take_polled() || evidence_ != 0) *this = {};
    }

private:
    u32 evidence_ = 0;
    bool polled_ = false;
    std::array<u64, 16> signatures_{};
};

/// Detects a block whose entire state recurs, by Brent's algorithm: the state is compared with a snapshot that is
/// retaken at doubling intervals.
class CycleDetector {
public:
    void restart() {
        has_snapshot_ = false;
        since_snapshot_ = 0;
        interval_ = kFirstInterval;
    }

    enum class Verdict { Unknown, Repeats, Changes };

    /// `visit_state(visit)` calls `visit(data, size)` for each part of the state until it returns false.
    template <class VisitState>
    Verdict observe(VisitState visit_state) {
        ++since_snapshot_;
        std::size_t at = 0;
        const auto matches = [&](const void* data, std::size_t size) {
            at += size;
            return at <= snapshot_.size() && (size == 0 || std::memcmp(data, &snapshot_[at - size], size) == 0);
        };
        if (has_snapshot_ && visit_state(matches) && at == snapshot_.size()) {
            interval_ = 2 * std::exchange(since_snapshot_, 0);
            return Verdict::Repeats;
        }
        if (since_snapshot_ < interval_) return Verdict::Unknown;

        snapshot_.clear();
        visit_state([&](const void* data, std::size_t size) {
            snapshot_.insert(snapshot_.end(), static_cast<const std::byte*>(data),
                             static_cast<const std::byte*>(data) + size);
            return true;
        });
        has_snapshot_ = true;
        since_snapshot_ = 0;
        interval_ *= 2;
        return Verdict::Changes;
    }

private:
    static constexpr u64 kFirstInterval = 16;  // Most blocks finish before a snapshot would pay off.

    std::vector<std::byte> snapshot_;
    bool has_snapshot_ = false;
    u64 since_snapshot_ = 0;
    u64 interval_ = kFirstInterval;
};

}  // namespace simt::engine
