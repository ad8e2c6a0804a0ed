// cuRAND's orderings: which of a generator's engines gives each value of the output.
//
// The engines take turns. In its turn, Philox gives four values of any distribution, and the others give one draw.
#pragma once

#include <curand.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <variant>

#include "api/libraries/curand/engines.hpp"
#include "api/libraries/stand_in.hpp"

namespace simt::libraries::curand {

inline constexpr u32 kPhiloxValuesInTurn = 4;

/// A place in the order of turns.
struct Position {
    u64 turn = 0;
    u32 used = 0;  ///< How many of that turn's values have been handed out. Only Philox stops inside a turn.
};

/// Fills `out` with the values from `start` on. An engine moves on only when its whole turn has been used.
template <class Engine, class Distribution, class Value>
void take_turns(std::span<Engine> engines, Position start, const Distribution& distribution, std::span<Value> out) {
    constexpr std::size_t kDraw = std::tuple_size_v<typename Distribution::Draw>;
    constexpr std::size_t kTurn = std::is_same_v<Engine, Philox> ? kPhiloxValuesInTurn : kDraw;
    std::size_t index = start.turn % engines.size();
    for (std::size_t used = start.used; !out.empty(); used = 0) {
        Engine engine = engines[index];
        std::array<Value, kTurn> values;
        for (std::size_t i = 0; i < kTurn; i += kDraw) std::ranges::copy(distribution(engine), &values[i]);
        const std::size_t count = std::min(kTurn - used, out.size());
        std::copy_n(&values[used], count, out.begin());
        out = out.subspan(count);
        if (used + count == kTurn) engines[index] = engine;
        if (++index == engines.size()) index = 0;
    }
}

class Generator {
public:
    /// Throws for a type that simt does not have.
    Generator(curandRngType_t type, bool is_on_host);

    // After a change, the engines are seeded again and carry on from an offset that counts the turns taken so far.
    void set_seed(u64 seed);
    void set_ordering(curandOrdering_t ordering);
    void set_offset(u64 offset);
    void seed_engines();

    /// Claims the next `count` values, and returns the work that writes them. As on a GPU, the place in the order is
    /// fixed now but the engines move on when the work runs, so each launch of a graph gives new numbers.
    template <class Distribution>
    std::function<void(void*)> claim(const Distribution& distribution, std::size_t count) {
        using Draw = typename Distribution::Draw;
        const Position start = advance(count, std::tuple_size_v<Draw>);
        return [engines = engines_, start, distribution, count](void* out) {
            const std::span values(static_cast<typename Draw::value_type*>(out), count);
            const std::scoped_lock lock(engines->mutex);
            std::visit([&](auto& all) { take_turns(std::span(all), start, distribution, values); }, engines->all);
        };
    }

    bool is_philox() const { return type_ == CURAND_RNG_PSEUDO_PHILOX4_32_10; }
    bool is_on_host() const { return is_on_host_; }

    cudaStream_t stream = nullptr;

private:
    struct Engines {
        std::variant<std::vector<Xorwow>, std::vector<Philox>, std::vector<Mrg32k3a>> all;
        std::mutex mutex;  ///< A generator may have work in several streams.
    };

    /// Returns the position from before.
    Position advance(std::size_t count, u32 values_in_draw);

    curandRngType_t type_;
    bool is_on_host_;
    curandOrdering_t ordering_ = CURAND_ORDERING_PSEUDO_DEFAULT;
    u64 seed_ = 0;
    u64 offset_ = 0;
    std::shared_ptr<Engines> engines_;  ///< Null until they are needed after a change.
    Position position_;
};

}  // namespace simt::libraries::curand
