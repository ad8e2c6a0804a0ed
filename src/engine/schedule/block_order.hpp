#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <random>

#include "support/types.hpp"

namespace simt::engine {

/// The order in which blocks are dispatched. A seed permutes the blocks within each wave. They stay in their wave
/// because libraries rely on a block's predecessors being resident or finished.
class BlockOrder {
public:
    BlockOrder(u64 blocks, u64 wave, std::optional<u64> seed) : blocks_(blocks), wave_(wave) {
        if (!seed) return;
        std::mt19937_64 random(*seed);
        multiplier_ = random() % wave + 1;
        shift_ = random() % (u64{1} << 32);
    }

    u64 operator[](u64 position) const {
        if (multiplier_ == 1 && shift_ == 0) return position;
        const u64 first = position / wave_ * wave_;
        const u64 size = std::min(wave_, blocks_ - first);
        u64 multiplier = multiplier_;
        while (std::gcd(multiplier, size) != 1) ++multiplier;
        return first + ((position - first) * multiplier + shift_) % size;
    }

private:
    u64 blocks_;
    u64 wave_;
    u64 multiplier_ = 1;
    u64 shift_ = 0;
};

}  // namespace simt::engine
