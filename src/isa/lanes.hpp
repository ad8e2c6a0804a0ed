// How a warp's values lie in memory, and how an instruction's handler is called.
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

/// For `for (unsigned lane : Lanes(mask))`.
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

/// Where an operand's 32 lanes are: among the registers, or, for a constant, at a fixed address.
class Slot {
public:
    Slot() = default;
    static Slot below_end(u32 distance) { return Slot(-std::intptr_t{distance}); }
    static Slot fixed(const void* lanes) { return Slot(reinterpret_cast<std::intptr_t>(lanes)); }

    bool operator==(const Slot&) const = default;
    /// Nothing for a constant.
    std::optional<u32> distance() const { return where_ < 0 ? std::optional(static_cast<u32>(-where_)) : std::nullopt; }

    template <class T>
    T* in(Registers registers) const {
        // One formula for both kinds spares every handler a variant for each constant operand.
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

struct Arguments {
    const Slot* slots = nullptr;  ///< Results, then sources.
    Mask spare = 0;               ///< Idle lanes whose results nobody reads, so that they need not be preserved.
    Modifiers modifiers;
    const Form* form = nullptr;
    Handler inner = nullptr;  ///< What a wrapping handler runs.
};

inline void merge(Mask& into, Mask value, Mask lanes) { into = (value & lanes) | (into & ~lanes); }

/// `value` where the lane is in `lanes`, else `old`. Written with bits: masked stores are slow on some CPUs.
template <class Bits>
[[gnu::always_inline]] inline Bits blend(Bits old, Bits value, Mask lanes, unsigned lane) {
    const Bits keep = (lanes & kLaneBit[lane]) == 0 ? ~Bits{0} : 0;
    return (old & keep) | (value & ~keep);
}

}  // namespace simt::isa

/// Promises that a loop over lanes carries nothing from one lane to the next through memory.
#ifdef __clang__
#define SIMT_EACH_LANE _Pragma("clang loop vectorize(assume_safety)")
#else
#define SIMT_EACH_LANE _Pragma("GCC ivdep")
#endif
