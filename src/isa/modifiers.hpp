#pragma once

#include <array>
#include <iterator>

#include "isa/opcodes.hpp"
#include "isa/type.hpp"

namespace simt::isa {

/// The decoded form of everything that follows an opcode, such as `.rn.ftz.f32.f64`.
class Modifiers {
public:
    /// The first and last types that the instruction names. Most instructions name one, so the two are equal.
    Type first_type = Type::B32;
    Type last_type = Type::B32;

    constexpr bool has(Modifier modifier) const { return (bits_[word_of(modifier)] & bit_of(modifier)) != 0; }

    template <class... More>
    constexpr bool has_any(Modifier first, More... more) const {
        return (has(first) || ... || has(more));
    }

    constexpr void add(Modifier modifier) { bits_[word_of(modifier)] |= bit_of(modifier); }

    constexpr unsigned vector_length() const {
        return has(Modifier::V2) ? 2 : has(Modifier::V4) ? 4 : has(Modifier::V8) ? 8 : 1;
    }

private:
    static constexpr unsigned word_of(Modifier modifier) { return static_cast<unsigned>(modifier) / 64; }
    static constexpr u64 bit_of(Modifier modifier) { return u64{1} << static_cast<unsigned>(modifier) % 64; }

    std::array<u64, (std::size(kModifierSpellings) + 63) / 64> bits_{};
};

enum class Rounding { NearestEven, NearestAway, TowardZero, Down, Up };

constexpr Rounding rounding_of(const Modifiers& m) {
    if (m.has_any(Modifier::Rz, Modifier::Rzi)) return Rounding::TowardZero;
    if (m.has_any(Modifier::Rm, Modifier::Rmi)) return Rounding::Down;
    if (m.has_any(Modifier::Rp, Modifier::Rpi)) return Rounding::Up;
    return m.has(Modifier::Rna) ? Rounding::NearestAway : Rounding::NearestEven;
}

}  // namespace simt::isa
