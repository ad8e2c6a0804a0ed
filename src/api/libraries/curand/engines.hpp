// The pseudorandom engines, seeded as cuRAND seeds them. An engine holds the state of one of the GPU's threads.
#pragma once

#include <array>
#include <vector>

#include "support/types.hpp"

namespace simt::libraries::curand {

/// Marsaglia's xorwow, from "Xorshift RNGs" (2003): a 160-bit xorshift generator plus a counter.
class Xorwow {
public:
    using Words = std::array<u32, 5>;

    /// Engines that lie 2^67 steps apart in one sequence, from step `skip` on.
    static std::vector<Xorwow> subsequences(u64 seed, u64 skip, u32 count);
    /// Engines that each have a seed of their own.
    static std::vector<Xorwow> separately_seeded(u64 seed, u64 skip, u32 count);

    static Words xorshift(const Words& x) {
        const u32 t = x[0] ^ (x[0] >> 2);
        return {x[1], x[2], x[3], x[4], x[4] ^ (x[4] << 4) ^ t ^ (t << 1)};
    }

    u32 next() {
        words_ = xorshift(words_);
        counter_ += kIncrement;
        return words_[4] + counter_;
    }

private:
    static constexpr u32 kIncrement = 362437;

    Xorwow(u64 seed, u64 skip);

    Words words_{};
    u32 counter_ = 0;
};

/// Philox4x32-10, from Salmon and others, "Parallel random numbers: as easy as 1, 2, 3" (2011).
class Philox {
public:
    /// Engines that differ in the upper half of the counter, from block `skip` on. A block is four words.
    static std::vector<Philox> subsequences(u64 seed, u64 skip, u32 count);

    u32 next() {
        if (used_ == block_.size()) refill();
        return block_[used_++];
    }

private:
    Philox(u64 seed, u64 skip, u32 subsequence) : seed_(seed), next_block_(skip), subsequence_(subsequence) {}

    void refill();

    u64 seed_;
    u64 next_block_;
    u32 subsequence_;
    u32 used_ = 4;
    std::array<u32, 4> block_{};
};

/// L'Ecuyer's MRG32k3a, from "Good parameters and implementations for combined multiple recursive random number
/// generators" (1999): the difference of two recurrences of order 3.
class Mrg32k3a {
public:
    using History = std::array<u64, 3>;  ///< A recurrence's last values, with the oldest first.

    static constexpr u64 kModulus = 4294967087;

    /// Engines that lie 2^76 steps apart in one sequence, from step `skip` on.
    static std::vector<Mrg32k3a> subsequences(u64 seed, u64 skip, u32 count);

    /// A number from 1 to kModulus.
    u32 next();

private:
    Mrg32k3a(u64 seed, u64 skip);

    History first_{};
    History second_{};
};

}  // namespace simt::libraries::curand
