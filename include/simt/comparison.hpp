// The result of running one launch on both the simulator and a GPU. docs/compare.md defines each term.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "simt/values.hpp"

namespace simt {

/// The verdicts are ordered from best to worst, so programs may compare them with `<`.
enum class Verdict { Identical, WithinTolerance, OrderDependent, NotCompared, Different };

enum class ElementType { U8, S8, U16, S16, U32, S32, U64, S64, F16, BF16, F32, F64 };

/// The verdict as reports spell it, such as `within-tolerance`.
constexpr const char* name_of(Verdict verdict) {
    switch (verdict) {
        case Verdict::Identical: return "identical";
        case Verdict::WithinTolerance: return "within-tolerance";
        case Verdict::OrderDependent: return "order-dependent";
        case Verdict::NotCompared: return "not-compared";
        case Verdict::Different: return "different";
    }
    return "unknown";
}

/// The type as reports and `--type` spell it, such as `f32`.
constexpr const char* name_of(ElementType type) {
    switch (type) {
        case ElementType::U8: return "u8";
        case ElementType::S8: return "s8";
        case ElementType::U16: return "u16";
        case ElementType::S16: return "s16";
        case ElementType::U32: return "u32";
        case ElementType::S32: return "s32";
        case ElementType::U64: return "u64";
        case ElementType::S64: return "s64";
        case ElementType::F16: return "f16";
        case ElementType::BF16: return "bf16";
        case ElementType::F32: return "f32";
        case ElementType::F64: return "f64";
    }
    return "unknown";
}

constexpr unsigned size_of(ElementType type) {
    switch (type) {
        case ElementType::U8:
        case ElementType::S8: return 1;
        case ElementType::U16:
        case ElementType::S16:
        case ElementType::F16:
        case ElementType::BF16: return 2;
        case ElementType::U32:
        case ElementType::S32:
        case ElementType::F32: return 4;
        case ElementType::U64:
        case ElementType::S64:
        case ElementType::F64: return 8;
    }
    return 0;
}

constexpr bool is_floating(ElementType type) {
    return type == ElementType::F16 || type == ElementType::BF16 || type == ElementType::F32 ||
           type == ElementType::F64;
}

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
    std::uint64_t index = 0;  ///< Counted in elements of the difference's type, from the start of the buffer.
    std::uint64_t simulator_bits = 0;
    std::uint64_t gpu_bits = 0;
    std::string simulator;  ///< The value in decimal, with enough digits to identify it exactly.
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

    // The largest errors among the elements. They are infinite if only one side's value is finite.
    double worst_absolute = 0;
    double worst_relative = 0;
    double worst_ulps = 0;  ///< This is 0 for integers.

    DifferingElement first;
    std::string reason;  ///< Why the first element may differ between runs, such as an atomic's order, or empty.
    SourceLocation reason_location;

    /// A histogram of where the differing elements lie, with one count for each `map_cell_bytes` of the buffer.
    std::vector<std::uint64_t> map;
    std::uint64_t map_cell_bytes = 0;
};

struct Comparison {
    static constexpr std::size_t kMostDifferences = 16;

    Verdict verdict = Verdict::NotCompared;
    std::string gpu;     ///< The GPU's name.
    std::string reason;  ///< Explains a verdict that the list of differences does not, such as `not-compared`.
    /// The error that ended the launch on each side, such as `illegal-address` or `assert`, or empty if there was none.
    std::string simulator_error;
    std::string gpu_error;
    std::uint64_t bytes_compared = 0;
    std::vector<Difference> differences;  ///< Sorted with the worst verdict first.
    std::uint64_t differences_left_out = 0;
};

}  // namespace simt
