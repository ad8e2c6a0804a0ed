// Results that need no report code of their own: their JSON mirrors their fields.
#pragma once

#include <nlohmann/json.hpp>

#include "results/result_type.hpp"
#include "support/text.hpp"

namespace simt {

/// A struct becomes an object, a container an array, and an empty optional null. A map becomes an array of
/// [key, value] pairs. An enum is written by name, so it needs a `name_of` function.
template <class T>
nlohmann::ordered_json fields_to_json(const T& value) {
    nlohmann::ordered_json json;
    if constexpr (std::is_enum_v<T>) {
        json = name_of(value);
    } else if constexpr (JsonScalar<T>) {
        json = value;
    } else if constexpr (std::ranges::range<T>) {
        json = nlohmann::ordered_json::array();
        for (const auto& item : value) json.push_back(fields_to_json(item));
    } else if constexpr (requires { typename T::first_type; }) {
        json = nlohmann::ordered_json::array({fields_to_json(value.first), fields_to_json(value.second)});
    } else if constexpr (requires { *value; }) {
        if (value) json = fields_to_json(*value);
    } else {
        const std::vector<std::string_view> names = split(Fields<T>::kNames, ',');
        auto name = names.begin();
        for_each_field(value, [&](const auto& field) {
            json[std::string(name->substr(name->find_first_not_of(' ')))] = fields_to_json(field);
            ++name;
        });
    }
    return json;
}

/// As make_result_type(), for a struct that also has `std::vector<Remark> remarks() const` for the terminal. The JSON
/// report gives its fields under the key `name`, for each launch and each kernel.
template <class T>
constexpr ResultType make_plain_result_type(std::string_view name) {
    ResultType type = make_result_type<T>(name);
    type.to_json = [](const std::any& result, nlohmann::ordered_json& json) {
        json = fields_to_json(std::any_cast<const T&>(result));
    };
    type.remarks = [](const std::any& result) { return std::any_cast<const T&>(result).remarks(); };
    return type;
}

}  // namespace simt
