#pragma once

#include <cstddef>
#include <cstdint>

namespace simt {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;
using f32 = float;
using f64 = double;

/// An address in the simulated GPU's address space.
using Address = u64;

inline constexpr unsigned kWarpSize = 32;

template <class T>
constexpr T align_up(T value, T alignment) {
    return (value + alignment - 1) / alignment * alignment;
}

}  // namespace simt
