// Converts results to and from the JSON values that the journal stores. A struct becomes the array of its fields. The
// form is private and has no version, because the writer and the reader come from one build.
#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

#include "results/public_fields.hpp"
#include "results/results.hpp"

namespace simt {

/// nlohmann::json converts these by itself.
template <class T>
concept JsonScalar = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, std::string>;

template <class T>
nlohmann::json serialise(const T& value) {
    nlohmann::json json;
    if constexpr (JsonScalar<T>) {
        json = value;
    } else if constexpr (std::is_same_v<T, Results>) {
        for (const auto& [type, result] : value.entries()) {
            json.push_back(nlohmann::json::array({type->name, type->serialise(result)}));
        }
    } else if constexpr (std::ranges::range<T>) {
        for (const auto& item : value) json.push_back(serialise(item));
    } else if constexpr (requires { typename T::first_type; }) {
        json = nlohmann::json::array({serialise(value.first), serialise(value.second)});
    } else if constexpr (requires { *value; }) {
        if (value) json.push_back(serialise(*value));
    } else {
        for_each_field(value, [&](const auto& field) { json.push_back(serialise(field)); });
    }
    return json;
}

/// The inverse of serialise(). A result whose type is not among `types` is skipped.
template <class T>
T deserialise(const nlohmann::json& json, std::span<const ResultType* const> types = {}) {
    T value{};
    std::size_t index = 0;
    const auto read_next = [&]<class Item>(Item& item) { item = deserialise<Item>(json.at(index++), types); };
    if constexpr (JsonScalar<T>) {
        json.get_to(value);
    } else if constexpr (std::is_same_v<T, Results>) {
        for (const nlohmann::json& entry : json) {
            const auto type = std::ranges::find(types, entry.at(0).get<std::string>(), &ResultType::name);
            if (type != types.end()) value.add(**type, (*type)->deserialise(entry.at(1)));
        }
    } else if constexpr (requires { typename T::mapped_type; }) {
        for (const nlohmann::json& entry : json)
            value.insert(deserialise<std::pair<typename T::key_type, typename T::mapped_type>>(entry, types));
    } else if constexpr (std::ranges::range<T>) {
        if constexpr (requires { value.resize(0); }) value.resize(json.size());
        std::ranges::for_each(value, read_next);
    } else if constexpr (requires { typename T::first_type; }) {
        read_next(value.first);
        read_next(value.second);
    } else if constexpr (requires { value.emplace(); }) {
        if (!json.empty()) read_next(value.emplace());
    } else if constexpr (requires { typename T::element_type; }) {
        using Target = std::remove_const_t<typename T::element_type>;
        if (!json.empty()) value = std::make_shared<Target>(deserialise<Target>(json.at(0), types));
    } else {
        for_each_field(value, read_next);
    }
    return value;
}

}  // namespace simt
