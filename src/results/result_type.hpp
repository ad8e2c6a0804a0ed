#pragma once

#include "results/serialisation.hpp"

namespace simt {

/// Makes a struct usable as the result of an analysis. It needs SIMT_FIELDS and `void merge(const T& later)`, which
/// adds the result of later launches of the same kernel. A sum must not grow with the number of launches.
///
/// A large result may also have `void drop_details()` and `void drop_redundant(const T& sum)`: see Results.
template <class T>
constexpr ResultType make_result_type(std::string_view name) {
    return {
        .name = name,
        .serialise = [](const std::any& result) { return serialise(std::any_cast<const T&>(result)); },
        .deserialise = [](const nlohmann::json& json) { return std::any(deserialise<T>(json)); },
        .merge = [](std::any& sum,
                    const std::any& later) { std::any_cast<T&>(sum).merge(std::any_cast<const T&>(later)); },
        .drop_details =
            []([[maybe_unused]] std::any& result) {
                if constexpr (requires { &T::drop_details; }) std::any_cast<T&>(result).drop_details();
            },
        .drop_redundant =
            []([[maybe_unused]] std::any& result, [[maybe_unused]] const std::any& sum) {
                if constexpr (requires { &T::drop_redundant; })
                    std::any_cast<T&>(result).drop_redundant(std::any_cast<const T&>(sum));
            },
    };
}

}  // namespace simt
