// Compiles a function once for each of the host's SIMD instruction sets, so that one can be chosen at run time.
#pragma once

#include <array>
#include <string_view>

#include "support/types.hpp"

namespace simt::isa {

/// Baseline is what the compiler may assume: SSE2 on x86-64, NEON on 64-bit Arm.
enum class VectorUnit { Baseline, Avx2, Avx512 };

/// Returns the unit of that name, or this CPU's widest if the name is empty. Throws a Failure if the CPU lacks the
/// unit.
VectorUnit choose_vector_unit(std::string_view name);

/// One copy of a function for each vector unit.
template <class Function>
struct PerUnit {
    std::array<Function, 3> functions{};

    Function operator[](VectorUnit unit) const { return functions[static_cast<std::size_t>(unit)]; }
};

template <class Function>
constexpr PerUnit<Function> same_for_all_units(Function function) {
    return {{function, function, function}};
}

namespace detail {

// The targets are attributes, not compiler flags. With flags, the linker could keep the AVX copy of a shared inline
// function and call it on any CPU.
#define SIMT_AVX2 "avx2,fma,bmi,bmi2,lzcnt,popcnt"
#ifdef __clang__
#define SIMT_AVX512 SIMT_AVX2 ",avx512f,avx512vl,avx512bw,avx512dq,avx512cd"
#else
#define SIMT_AVX512 SIMT_AVX2 ",avx512f,avx512vl,avx512bw,avx512dq,avx512cd,prefer-vector-width=512"
#endif

template <auto Body, class Signature = decltype(Body)>
struct Copies;

template <auto Body, class Result, class... Parameters>
struct Copies<Body, Result (*)(Parameters...)> {
    [[gnu::flatten]] static Result baseline(Parameters... parameters) { return Body(parameters...); }
#ifdef __x86_64__
    [[gnu::flatten, gnu::target(SIMT_AVX2)]] static Result avx2(Parameters... parameters) {
        return Body(parameters...);
    }
    [[gnu::flatten, gnu::target(SIMT_AVX512)]] static Result avx512(Parameters... parameters) {
        return Body(parameters...);
    }
    static constexpr PerUnit<decltype(Body)> kAll{{ baseline, avx2, avx512 }};
#else
    static constexpr PerUnit<decltype(Body)> kAll = same_for_all_units(&baseline);
#endif
};

#undef SIMT_AVX2
#undef SIMT_AVX512

}  // namespace detail

/// `Body` must be always_inline, so that each copy compiles it for its own target.
template <auto Body>
constexpr PerUnit<decltype(Body)> for_each_unit() {
    return detail::Copies<Body>::kAll;
}

}  // namespace simt::isa
