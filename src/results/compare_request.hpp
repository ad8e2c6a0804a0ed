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
    /// By an allocation's number or a variable's name. The empty key stands for every other buffer.
    std::map<std::string, ElementType> element_types;
};

inline std::optional<ElementType> element_type_named(std::string_view name) {
    for (int type = 0; type <= static_cast<int>(ElementType::F64); ++type) {
        if (name == name_of(static_cast<ElementType>(type))) return static_cast<ElementType>(type);
    }
    return std::nullopt;
}

}  // namespace simt
