// What comes of running one launch on the simulator and on a GPU. docs/compare.md defines each term.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "simt/values.hpp"

namespace simt {

/// From best to worst.
enum class Verdict { Identical, WithinTolerance, OrderDependent, NotCompared, Different };

enum class ElementType { U8, S8, U16, S16, U32, S32, U64, S64, F16, BF16, F32, F64 };

/// `within-tolerance`
constexpr const char* name_of(Verdict verdict) {
    constexpr const char* kNames[] = {"identical", "within-tolerance", "order-dependent", "not-compared", "different"};
    return kNames[static_cast<int>(verdict)];
}

/// `f32`
constexpr const char* name_of(ElementType type) {
    constexpr const char* kNames[] = {"u8",  "s8",  "u16", "s16",  "u32", "s32",
                                      "u64", "s64", "f16", "bf16", "f32", "f64"};
    return kNames[static_cast<int>(type)];
}

constexpr unsigned size_of(ElementType type) {
    constexpr unsigned kBytes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8};
    return kBytes[static_cast<int>(type)];
}

constexpr bool is_floating(ElementType type) { return type >= ElementType::F16; }

/// Two floating-point numbers agree if they are within any one of these limits.
struct Tolerance {
    std::uint64_t ulps = 4;
    std::optional<double> relative = {};  ///< By default 1e-5 for f32, 1e-13 for f64 and 0 for 16-bit types.
    std::optional<double> absolute = {};  ///< By default `relative` times the buffer's typical magnitude.
};

/// The thread that last wrote an element on the simulator.
struct Writer {
    Dim3 block;
    Dim3 thread;
    SourceLocation location;
};

struct DifferingElement {
    std::uint64_t index = 0;  ///< In elements of the difference's type, from the start of the buffer.
    std::uint64_t simulator_bits = 0;
    std::uint64_t gpu_bits = 0;
    std::string simulator;  ///< The value in decimal, with the digits that tell it from its neighbours.
    std::string gpu;
    std::optional<Writer> writer;  ///< Absent if only the GPU wrote it.
};

/// The differing elements of one buffer that have one type and one verdict.
struct Difference {
    static constexpr std::size_t kMostMapCells = 256;

    Verdict verdict = Verdict::Different;
    std::string buffer;  ///< `allocation 2`, or a variable's name.
    std::uint64_t address = 0;
    std::uint64_t buffer_bytes = 0;
    ElementType type = ElementType::U8;
    std::uint64_t count = 0;

    // Each is the greatest among the elements. Infinite where only one side is finite.
    double worst_absolute = 0;
    double worst_relative = 0;
    double worst_ulps = 0;  ///< 0 for integers.

    DifferingElement first;
    std::string reason;  ///< What besides its inputs the first element depends on; may be empty.
    SourceLocation reason_location;

    /// Where they lie: how many start in each `map_cell_bytes` of the buffer, from its start to its end.
    std::vector<std::uint64_t> map;
    std::uint64_t map_cell_bytes = 0;
};

struct Comparison {
    static constexpr std::size_t kMostDifferences = 16;

    Verdict verdict = Verdict::NotCompared;
    std::string gpu;     ///< Its name.
    std::string reason;  ///< Why it is order-dependent or not compared, or different other than in memory.
    /// What ended the launch early on either side: `illegal-address`, `assert`... Empty if nothing did.
    std::string simulator_error;
    std::string gpu_error;
    std::uint64_t bytes_compared = 0;
    std::vector<Difference> differences;  ///< The worst verdict first.
    std::uint64_t differences_left_out = 0;
};

}  // namespace simt
