#pragma once

#include <array>
#include <iterator>
#include <string_view>

#include "isa/type.hpp"

namespace simt::isa {

/// The modifiers that change what an instruction does. Others, such as cache hints, appear only in a row's syntax.
inline constexpr std::string_view kMeaningfulWords[] = {
    // clang-format off
    "rn", "rz", "rm", "rp", "rna", "rni", "rzi", "rmi", "rpi", "ftz", "sat", "satfinite", "relu", "NaN", "xorsign",
    "eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs", "equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan",
    "and", "or", "xor", "popc", "clamp", "shiftamt", "f4e", "b4e", "rc8", "ecl", "ecr", "rc16",
    "finite", "infinite", "number", "notanumber", "normal", "subnormal",
    "global", "shared", "shared::cta", "local", "const", "param", "param::entry", "param::func", "to",
    "v2", "v4", "v8", "volatile", "relaxed", "acquire", "release", "cv", "L2::cache_hint", "arrive", "red",
    "acq_rel", "cta", "shared::cluster", "trans", "trap",
    // clang-format on
};

constexpr std::size_t word_index(std::string_view word) {
    std::size_t index = 0;
    while (index < std::size(kMeaningfulWords) && kMeaningfulWords[index] != word) ++index;
    return index;
}

/// A modifier named in our own code. A misspelt one does not compile.
struct Word {
    std::size_t index;

    consteval Word(const char* word) : index(word_index(word)) {  // NOLINT(google-explicit-constructor)
        if (index == std::size(kMeaningfulWords)) throw "add this word to kMeaningfulWords";
    }
};

/// What follows the opcode: `.rn.ftz.f32.f64`.
class Modifiers {
public:
    Type first_type = Type::B32;
    Type last_type = Type::B32;

    constexpr bool has(Word word) const { return (words_[word.index / 64] >> word.index % 64 & 1) != 0; }

    constexpr void add(std::string_view word) {
        const std::size_t index = word_index(word);
        if (index < std::size(kMeaningfulWords)) words_[index / 64] |= u64{1} << index % 64;
    }

    constexpr unsigned vector_length() const { return has("v2") ? 2 : has("v4") ? 4 : has("v8") ? 8 : 1; }

private:
    std::array<u64, (std::size(kMeaningfulWords) + 63) / 64> words_{};
};

enum class Rounding { NearestEven, NearestAway, TowardZero, Down, Up };

constexpr Rounding rounding_of(const Modifiers& m) {
    if (m.has("rz") || m.has("rzi")) return Rounding::TowardZero;
    if (m.has("rm") || m.has("rmi")) return Rounding::Down;
    if (m.has("rp") || m.has("rpi")) return Rounding::Up;
    return m.has("rna") ? Rounding::NearestAway : Rounding::NearestEven;
}

}  // namespace simt::isa
