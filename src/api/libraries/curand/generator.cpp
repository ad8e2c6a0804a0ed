#include "api/libraries/curand/generator.hpp"

#include <utility>

namespace simt::libraries::curand {
namespace {

/// The engines as they are when `turn` comes. Each of those that `seed_all` makes has taken the same number of turns.
template <class Engine>
std::vector<Engine> engines_at(u64 turn, std::vector<Engine> (*seed_all)(u64, u64, u32), u64 seed, u32 count) {
    std::vector<Engine> engines = seed_all(seed, turn / count, count);
    const u32 words_in_turn = std::is_same_v<Engine, Philox> ? kPhiloxValuesInTurn : 1;
    for (Engine& engine : std::span(engines).first(turn % count)) {
        for (u32 i = 0; i < words_in_turn; ++i) engine.next();
    }
    return engines;
}

curandRngType_t supported(curandRngType_t type) {
    switch (type) {
        case CURAND_RNG_PSEUDO_DEFAULT: return CURAND_RNG_PSEUDO_XORWOW;
        case CURAND_RNG_PSEUDO_XORWOW:
        case CURAND_RNG_PSEUDO_PHILOX4_32_10:
        case CURAND_RNG_PSEUDO_MRG32K3A: return type;
        case CURAND_RNG_TEST: unsupported("the test generator");
        case CURAND_RNG_PSEUDO_MTGP32: unsupported("the MTGP32 generator");
        case CURAND_RNG_PSEUDO_MT19937: unsupported("the MT19937 generator");
        case CURAND_RNG_QUASI_DEFAULT:
        case CURAND_RNG_QUASI_SOBOL32:
        case CURAND_RNG_QUASI_SCRAMBLED_SOBOL32:
        case CURAND_RNG_QUASI_SOBOL64:
        case CURAND_RNG_QUASI_SCRAMBLED_SOBOL64: unsupported("the quasirandom Sobol generators");
    }
    throw Error{Problem::InvalidValue, "there is no such type of generator", CURAND_STATUS_TYPE_ERROR};
}

}  // namespace

Generator::Generator(curandRngType_t type, bool is_on_host) : type_(supported(type)), is_on_host_(is_on_host) {}

void Generator::set_seed(u64 seed) {
    if (std::exchange(seed_, seed) != seed) engines_.reset();
}

void Generator::set_ordering(curandOrdering_t ordering) {
    if (ordering == CURAND_ORDERING_PSEUDO_DYNAMIC && !is_on_host_)
        unsupported("CURAND_ORDERING_PSEUDO_DYNAMIC, whose numbers depend on the GPU");
    require(ordering == CURAND_ORDERING_PSEUDO_DEFAULT || ordering == CURAND_ORDERING_PSEUDO_BEST ||
                ordering == CURAND_ORDERING_PSEUDO_LEGACY ||
                (ordering == CURAND_ORDERING_PSEUDO_SEEDED && type_ == CURAND_RNG_PSEUDO_XORWOW),
            "this generator has no such ordering");
    if (std::exchange(ordering_, ordering) != ordering) engines_.reset();
}

void Generator::set_offset(u64 offset) {
    offset_ = offset;
    position_ = {};
    engines_.reset();
}

void Generator::seed_engines() {
    auto engines = std::make_shared<Engines>();
    // Without an offset, cuRAND keeps its place inside Philox's first turn.
    const u32 values_in_turn = is_philox() ? kPhiloxValuesInTurn : 1;
    if (offset_ != 0) position_ = {offset_ / values_in_turn, static_cast<u32>(offset_ % values_in_turn)};
    if (is_philox()) {
        engines->all = engines_at(position_.turn, Philox::subsequences, seed_, 65536);
    } else if (type_ == CURAND_RNG_PSEUDO_MRG32K3A) {
        const u32 count = ordering_ == CURAND_ORDERING_PSEUDO_LEGACY ? 4096 : 81920;
        engines->all = engines_at(position_.turn, Mrg32k3a::subsequences, seed_, count);
    } else {
        const auto seed_all =
            ordering_ == CURAND_ORDERING_PSEUDO_SEEDED ? Xorwow::separately_seeded : Xorwow::subsequences;
        engines->all = engines_at(position_.turn, seed_all, seed_, 4096);
    }
    engines_ = std::move(engines);
}

Position Generator::advance(std::size_t count, u32 values_in_draw) {
    require(is_philox() || count % values_in_draw == 0, "this generator gives normal values in pairs, but n is odd",
            CURAND_STATUS_LENGTH_NOT_MULTIPLE);
    if (!engines_) seed_engines();
    const u32 values_in_turn = is_philox() ? kPhiloxValuesInTurn : values_in_draw;
    const u64 values = position_.used + count;
    const u64 turns = values / values_in_turn;
    offset_ += turns;
    return std::exchange(position_, {position_.turn + turns, static_cast<u32>(values % values_in_turn)});
}

}  // namespace simt::libraries::curand
