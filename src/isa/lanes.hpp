// How a warp's registers are laid out in memory, and how an instruction's handler is called.
#pragma once

#include <array>
#include <bit>
#include <optional>

#include "isa/modifiers.hpp"

namespace simt::isa {

/// One bit for each lane of a warp.
using Mask = u32;
inline constexpr Mask kAllLanes = ~Mask{0};

/// In a loop over lanes, a table lookup vectorises where a shift would not.
alignas(64) inline constexpr std::array<Mask, kWarpSize> kLaneBit = [] {
    std::array<Mask, kWarpSize> bits{};
    for (unsigned lane = 0; lane < kWarpSize; ++lane) bits[lane] = Mask{1} << lane;
    return bits;
}();

constexpr unsigned first_lane(Mask lanes) { return static_cast<unsigned>(std::countr_zero(lanes)); }
constexpr unsigned count_lanes(Mask lanes) { return static_cast<unsigned>(std::popcount(lanes)); }

/// Iterates over the lanes of a mask: `for (unsigned lane : Lanes(mask))`.
class Lanes {
public:
    explicit constexpr Lanes(Mask lanes) : rest_(lanes) {}
    constexpr Lanes begin() const { return *this; }
    static constexpr Lanes end() { return Lanes(0); }
    constexpr bool operator==(const Lanes&) const = default;
    constexpr unsigned operator*() const { return first_lane(rest_); }
    constexpr void operator++() { rest_ &= rest_ - 1; }

private:
    Mask rest_;
};

template <class Predicate>
Mask lanes_where(Mask lanes, Predicate holds) {
    Mask result = 0;
    for (const unsigned lane : Lanes(lanes)) result |= holds(lane) ? kLaneBit[lane] : 0;
    return result;
}

/// The registers of one function call, addressed downwards from their end.
struct Registers {
    std::byte* end = nullptr;
};

/// The location of an operand's 32 lanes: an offset into the registers, or the fixed address of a constant.
class Slot {
public:
    Slot() = default;
    static Slot below_end(u32 distance) { return Slot(-std::intptr_t{distance}); }
    static Slot fixed(const void* lanes) { return Slot(reinterpret_cast<std::intptr_t>(lanes)); }

    bool operator==(const Slot&) const = default;
    /// The distance below the end of the registers, or nothing for a constant.
    std::optional<u32> distance() const { return where_ < 0 ? std::optional(static_cast<u32>(-where_)) : std::nullopt; }

    template <class T>
    T* in(Registers registers) const {
        // One branch-free formula serves both kinds of slot, so handlers need no variants for constant operands.
        const std::intptr_t base = reinterpret_cast<std::intptr_t>(registers.end) & (where_ >> 63);
        return reinterpret_cast<T*>(base + where_);  // NOLINT(performance-no-int-to-ptr)
    }

private:
    explicit Slot(std::intptr_t where) : where_(where) {}
    std::intptr_t where_ = 0;
};

struct Arguments;
struct Form;

/// Runs one instruction for the active lanes of a warp.
using Handler = void (*)(const Arguments&, Registers, Mask active);

/// The operands and modifiers of one instruction, as its handler receives them.
struct Arguments {
    const Slot* slots = nullptr;  ///< The results, then the sources.
    Mask dead_lanes = 0;          ///< Inactive lanes whose results are never read, so the handler may overwrite them.
    Modifiers modifiers;
    const Form* form = nullptr;
    Handler inner = nullptr;  ///< The real handler, if bind() wrapped it to change the rounding mode.
};

inline void merge(Mask& into, Mask value, Mask lanes) { into = (value & lanes) | (into & ~lanes); }

/// Returns `value` if the lane is in `lanes`, else `old`. It uses bit operations, as masked stores are slow on some
/// CPUs.
template <class Bits>
[[gnu::always_inline]] inline Bits blend(Bits old, Bits value, Mask lanes, unsigned lane) {
    const Bits keep = (lanes & kLaneBit[lane]) == 0 ? ~Bits{0} : 0;
    return (old & keep) | (value & ~keep);
}

}  // namespace simt::isa

/// Tells the compiler that the iterations of a loop over lanes are independent, so that it can vectorise the loop.
#ifdef __clang__
#define SIMT_EACH_LANE _Pragma("clang loop vectorize(assume_safety)")
#else
#define SIMT_EACH_LANE _Pragma("GCC ivdep")
#endif
