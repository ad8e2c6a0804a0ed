// Turns a function of one lane into a handler for a warp. Operand fetch, the loop and masking are written once, here.
#pragma once

#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#include "isa/lanes.hpp"
#include "isa/vector_unit.hpp"

namespace simt::isa {

/// An operand or result that is the carry flag.
enum class Carry : bool {};

template <class T>
inline constexpr unsigned kBits = 8 * sizeof(T);

template <std::size_t Bytes>
using UnsignedOfSize =
    std::conditional_t<Bytes == 1, u8, std::conditional_t<Bytes == 2, u16, std::conditional_t<Bytes == 4, u32, u64>>>;

template <class T>
using BitsOf = UnsignedOfSize<sizeof(T)>;

/// The type in which a register stores one lane of a T.
template <class T>
using Stored = std::conditional_t<sizeof(T) == 8, u64, u32>;

template <class T>
[[gnu::always_inline]] inline T from_stored(Stored<T> bits) {
    return std::bit_cast<T>(static_cast<BitsOf<T>>(bits));
}

template <class T>
[[gnu::always_inline]] inline Stored<T> to_stored(T value) {
    if constexpr (std::is_integral_v<T>) {
        return static_cast<Stored<T>>(value);
    } else {
        return std::bit_cast<Stored<T>>(value);
    }
}

namespace detail {

template <Type T>
constexpr auto native() {
    using enum Type;
    // clang-format off
    if constexpr (T == Pred) return bool{};
    else if constexpr (T == S8) return s8{};
    else if constexpr (T == S16) return s16{};
    else if constexpr (T == S32) return s32{};
    else if constexpr (T == S64) return s64{};
    else if constexpr (T == F32) return f32{};
    else if constexpr (T == F64) return f64{};
    else if constexpr (T == B8 || T == U8) return u8{};
    else if constexpr (T == B16 || T == U16 || T == F16 || T == BF16) return u16{};
    else if constexpr (T == B64 || T == U64) return u64{};
    else return u32{};
    // clang-format on
}

template <class T>
constexpr Type type_of() {
    using enum Type;
    if (std::is_same_v<T, bool>) return Pred;
    if (std::is_same_v<T, isa::Carry>) return Type::Carry;
    if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? F32 : F64;
    if (std::is_signed_v<T>) return sizeof(T) == 1 ? S8 : sizeof(T) == 2 ? S16 : sizeof(T) == 4 ? S32 : S64;
    return sizeof(T) == 1 ? B8 : sizeof(T) == 2 ? B16 : sizeof(T) == 4 ? B32 : B64;
}

template <class T>
concept OneBit = std::is_same_v<T, bool> || std::is_same_v<T, Carry>;

template <class T>
struct Source {
    const Stored<T>* lanes;

    [[gnu::always_inline]] Source(Slot slot, Registers registers) : lanes(slot.in<Stored<T>>(registers)) {}
    [[gnu::always_inline]] T get(unsigned lane) const { return from_stored<T>(lanes[lane]); }
};

template <OneBit T>
struct Source<T> {
    Mask lanes;

    [[gnu::always_inline]] Source(Slot slot, Registers registers) : lanes(*slot.in<Mask>(registers)) {}
    [[gnu::always_inline]] T get(unsigned lane) const { return T{(lanes & kLaneBit[lane]) != 0}; }
};

template <class T>
struct Sink {
    Stored<T>* lanes;

    [[gnu::always_inline]] Sink(Slot slot, Registers registers) : lanes(slot.in<Stored<T>>(registers)) {}
    template <bool Blend>
    [[gnu::always_inline]] void put(unsigned lane, T value, Mask written) {
        lanes[lane] = Blend ? blend(lanes[lane], to_stored(value), written, lane) : to_stored(value);
    }
    void finish(Mask /*written*/) {}
};

template <OneBit T>
struct Sink<T> {
    Mask* target;
    Mask gathered = 0;

    [[gnu::always_inline]] Sink(Slot slot, Registers registers) : target(slot.in<Mask>(registers)) {}
    template <bool Blend>
    [[gnu::always_inline]] void put(unsigned lane, T value, Mask /*written*/) {
        gathered |= kLaneBit[lane] & (static_cast<bool>(value) ? kAllLanes : 0);
    }
    [[gnu::always_inline]] void finish(Mask written) { merge(*target, gathered, written); }
};

template <class Result>
struct ResultList {
    using type = std::tuple<Result>;
};
template <class... Results>
struct ResultList<std::tuple<Results...>> {
    using type = std::tuple<Results...>;
};

/// The result and operand types of a call operator.
template <class Member>
struct Signature;
template <class Op, class Result, class... Sources>
struct Signature<Result (Op::*)(Sources...) const> {
    using Results = typename ResultList<Result>::type;
    using Operands = std::tuple<Sources...>;
    static constexpr bool kTakesModifiers = false;
};
template <class Op, class Result, class... Sources>
struct Signature<Result (Op::*)(const Modifiers&, Sources...) const> : Signature<Result (Op::*)(Sources...) const> {
    static constexpr bool kTakesModifiers = true;
};

template <class Op, class... T>
constexpr auto call_operator() {
    if constexpr (sizeof...(T) == 0) {
        return &Op::operator();
    } else {
        return &Op::template operator()<T...>;
    }
}

template <class Op, auto Call, class Results, class Operands, class ResultIndices, class OperandIndices>
struct Loop;

template <class Op, auto Call, class... R, class... A, std::size_t... Ri, std::size_t... Ai>
struct Loop<Op, Call, std::tuple<R...>, std::tuple<A...>, std::index_sequence<Ri...>, std::index_sequence<Ai...>> {
    static constexpr std::array<Type, sizeof...(R)> kResults{type_of<R>()...};
    static constexpr std::array<Type, sizeof...(A)> kSources{type_of<A>()...};

    static constexpr PerUnit<Handler> vectorised() { return for_each_unit<&run_all_lanes>(); }
    static constexpr PerUnit<Handler> scalar() { return same_for_all_units<Handler>(&run_active_lanes); }

    [[gnu::always_inline]] static void run_all_lanes(const Arguments& arguments, Registers registers, Mask active) {
        const Mask written = active | arguments.dead_lanes;
        const Slot* const sources = arguments.slots + sizeof...(R);
        if ((OneBit<R> && ...) || written == kAllLanes) {
            all_lanes<false>(arguments, written, {arguments.slots[Ri], registers}..., {sources[Ai], registers}...);
        } else {
            all_lanes<true>(arguments, written, {arguments.slots[Ri], registers}..., {sources[Ai], registers}...);
        }
    }

    static void run_active_lanes(const Arguments& arguments, Registers registers, Mask active) {
        const Slot* const sources = arguments.slots + sizeof...(R);
        active_lanes(arguments, active, {arguments.slots[Ri], registers}..., {sources[Ai], registers}...);
    }

private:
    template <bool Blend>
    [[gnu::always_inline]] static void all_lanes(const Arguments& arguments, Mask written, Sink<R>... sinks,
                                                 Source<A>... sources) {
        SIMT_EACH_LANE
        for (unsigned lane = 0; lane < kWarpSize; ++lane) {
            put<Blend>(lane, apply(arguments, sources.get(lane)...), written, sinks...);
        }
        (sinks.finish(written), ...);
    }

    static void active_lanes(const Arguments& arguments, Mask active, Sink<R>... sinks, Source<A>... sources) {
        for (const unsigned lane : Lanes(active)) {
            put<false>(lane, apply(arguments, sources.get(lane)...), active, sinks...);
        }
        (sinks.finish(active), ...);
    }

    [[gnu::always_inline]] static auto apply([[maybe_unused]] const Arguments& arguments, A... operands) {
        if constexpr (Signature<decltype(Call)>::kTakesModifiers) {
            return (Op{}.*Call)(arguments.modifiers, operands...);
        } else {
            return (Op{}.*Call)(operands...);
        }
    }

    template <bool Blend, class Result>
    [[gnu::always_inline]] static void put(unsigned lane, Result result, Mask written, Sink<R>&... sinks) {
        if constexpr (sizeof...(R) == 1) {
            (sinks.template put<Blend>(lane, result, written), ...);
        } else {
            (sinks.template put<Blend>(lane, std::get<Ri>(result), written), ...);
        }
    }
};

template <class Op, auto Call, class Shape = Signature<decltype(Call)>>
using LoopOf = Loop<Op, Call, typename Shape::Results, typename Shape::Operands,
                    std::make_index_sequence<std::tuple_size_v<typename Shape::Results>>,
                    std::make_index_sequence<std::tuple_size_v<typename Shape::Operands>>>;

}  // namespace detail

/// The C++ type that arithmetic on a PTX type uses. Packed types and small floats are raw bits.
template <Type T>
using Native = decltype(detail::native<T>());

/// The handlers and operand types for `Op`'s call operator, instantiated with `T`. An operator with several results
/// returns a tuple.
template <class Op, class... T>
using Lanewise = detail::LoopOf<Op, detail::call_operator<Op, T...>()>;

}  // namespace simt::isa
