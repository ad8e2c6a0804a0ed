#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "simt/comparison.hpp"

namespace simt {

/// How to judge the differences between the simulator and a GPU.
struct CompareRequest {
    Tolerance tolerance;
    /// The key is an allocation's number or a variable's name. The empty key applies to every other buffer.
    std::map<std::string, ElementType> element_types;
};

/// The inverse of name_of().
inline std::optional<ElementType> element_type_named(std::string_view name) {
    using enum ElementType;
    for (const ElementType type : {U8, S8, U16, S16, U32, S32, U64, S64, F16, BF16, F32, F64}) {
        if (name == name_of(type)) return type;
    }
    return std::nullopt;
}

/// Ranks verdicts for sorting: the higher, the worse.
constexpr int verdict_rank(Verdict verdict) {
    switch (verdict) {
        case Verdict::Identical: return 0;
        case Verdict::WithinTolerance: return 1;
        case Verdict::OrderDependent: return 2;
        case Verdict::NotCompared: return 3;
        case Verdict::Different: break;
    }
    return 4;
}

}  // namespace simt
