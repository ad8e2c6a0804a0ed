#include "api/libraries/curand/engines.hpp"

#include <Random123/philox.h>

namespace simt::libraries::curand {
namespace {

/// Jumps ahead in a linear recurrence. `Matrix` is a list of columns, each a state, and `multiply` applies it to one.
template <class Matrix, auto multiply>
class Jumps {
public:
    using State = typename Matrix::value_type;

    /// A subsequence has 2^`subsequence_bits` steps.
    Jumps(const Matrix& step, u32 subsequence_bits) : powers_(subsequence_bits + 1, step) {
        for (std::size_t bit = 1; bit < powers_.size(); ++bit) {
            for (std::size_t column = 0; column < step.size(); ++column)
                powers_[bit][column] = multiply(powers_[bit - 1], powers_[bit - 1][column]);
        }
    }

    State skip(State state, u64 steps) const {
        for (std::size_t bit = 0; steps != 0; ++bit, steps >>= 1) {
            if ((steps & 1) != 0) state = multiply(powers_[bit], state);
        }
        return state;
    }

    State next_subsequence(const State& state) const { return multiply(powers_.back(), state); }

private:
    std::vector<Matrix> powers_;  ///< Entry k takes 2^k steps.
};

using BitMatrix = std::array<Xorwow::Words, 160>;

Xorwow::Words multiply_bits(const BitMatrix& matrix, const Xorwow::Words& bits) {
    Xorwow::Words sum{};
    for (std::size_t bit = 0; bit < matrix.size(); ++bit) {
        const u32 mask = 0 - ((bits[bit / 32] >> (bit % 32)) & 1);
        for (std::size_t word = 0; word < sum.size(); ++word) sum[word] ^= matrix[bit][word] & mask;
    }
    return sum;
}

// The tables of jumps are never destroyed, since the program's static destructors may generate numbers.
const auto& xorwow_jumps() {
    static const auto* const jumps = [] {
        BitMatrix step{};
        for (std::size_t bit = 0; bit < step.size(); ++bit) {
            step[bit][bit / 32] = u32{1} << (bit % 32);
            step[bit] = Xorwow::xorshift(step[bit]);
        }
        return new Jumps<BitMatrix, multiply_bits>(step, 67);
    }();
    return *jumps;
}

/// x[n] = (oldest x[n-3] + middle x[n-2] + newest x[n-1]) mod modulus.
template <u64 modulus, u64 oldest, u64 middle, u64 newest>
struct Recurrence {
    using History = Mrg32k3a::History;
    using Matrix = std::array<History, 3>;

    static constexpr Matrix kStep{{{0, 0, oldest}, {1, 0, middle}, {0, 1, newest}}};

    static u64 times(u64 a, u64 b) { return a * b % modulus; }

    static History multiply(const Matrix& matrix, const History& x) {
        History sum{};
        for (std::size_t row = 0; row < sum.size(); ++row)
            sum[row] =
                (times(matrix[0][row], x[0]) + times(matrix[1][row], x[1]) + times(matrix[2][row], x[2])) % modulus;
        return sum;
    }

    static History seeded(u32 outer, u32 inner) {
        constexpr u64 kStart = 12345;
        return {times(outer, kStart), times(inner, kStart), times(outer, kStart)};
    }

    static const auto& jumps() {
        static const auto* const table = new Jumps<Matrix, multiply>(kStep, 76);
        return *table;
    }
};

constexpr u64 kSecondModulus = 4294944443;
using First = Recurrence<Mrg32k3a::kModulus, Mrg32k3a::kModulus - 810728, 1403580, 0>;
using Second = Recurrence<kSecondModulus, kSecondModulus - 1370589, 0, 527612>;

u32 low_half(u64 value) { return static_cast<u32>(value); }
u32 high_half(u64 value) { return static_cast<u32>(value >> 32); }

}  // namespace

// The paper's starting values, each mixed with a scrambled half of the seed.
Xorwow::Xorwow(u64 seed, u64 skip) {
    const u32 low = (low_half(seed) ^ 0xaad26b49U) * 1099087573U;
    const u32 high = (high_half(seed) ^ 0xf7dcefddU) * 2591861531U;
    words_ = xorwow_jumps().skip(
        {123456789U + low, 362436069U ^ low, 521288629U + high, 88675123U ^ high, 5783321U + low}, skip);
    counter_ = 6615241U + low + high + low_half(skip) * kIncrement;
}

// The counter is the same in all of them, since its period divides 2^67.
std::vector<Xorwow> Xorwow::subsequences(u64 seed, u64 skip, u32 count) {
    std::vector<Xorwow> engines(count, Xorwow(seed, skip));
    for (u32 i = 1; i < count; ++i) engines[i].words_ = xorwow_jumps().next_subsequence(engines[i - 1].words_);
    return engines;
}

std::vector<Xorwow> Xorwow::separately_seeded(u64 seed, u64 skip, u32 count) {
    constexpr u64 kSeedDistance = 3133713;
    std::vector<Xorwow> engines;
    engines.reserve(count);
    for (u32 i = 0; i < count; ++i) engines.push_back(Xorwow(seed + i * kSeedDistance, skip));
    return engines;
}

std::vector<Philox> Philox::subsequences(u64 seed, u64 skip, u32 count) {
    std::vector<Philox> engines;
    engines.reserve(count);
    for (u32 i = 0; i < count; ++i) engines.push_back(Philox(seed, skip, i));
    return engines;
}

void Philox::refill() {
    const auto words = r123::Philox4x32()({{low_half(next_block_), high_half(next_block_), subsequence_, 0}},
                                          {{low_half(seed_), high_half(seed_)}});
    block_ = {words[0], words[1], words[2], words[3]};
    used_ = 0;
    ++next_block_;
}

Mrg32k3a::Mrg32k3a(u64 seed, u64 skip) {
    const u32 low = seed == 0 ? 1 : low_half(seed) ^ 0x55555555U;
    const u32 high = seed == 0 ? 1 : high_half(seed) ^ 0xaaaaaaaaU;
    first_ = First::jumps().skip(First::seeded(low, high), skip);
    second_ = Second::jumps().skip(Second::seeded(high, low), skip);
}

std::vector<Mrg32k3a> Mrg32k3a::subsequences(u64 seed, u64 skip, u32 count) {
    std::vector<Mrg32k3a> engines(count, Mrg32k3a(seed, skip));
    for (u32 i = 1; i < count; ++i) {
        engines[i].first_ = First::jumps().next_subsequence(engines[i - 1].first_);
        engines[i].second_ = Second::jumps().next_subsequence(engines[i - 1].second_);
    }
    return engines;
}

u32 Mrg32k3a::next() {
    first_ = First::multiply(First::kStep, first_);
    second_ = Second::multiply(Second::kStep, second_);
    return low_half(first_[2] - second_[2] + (first_[2] > second_[2] ? 0 : kModulus));
}

}  // namespace simt::libraries::curand
