#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "simt/values.hpp"

namespace simt::report::page {

/// A JSON value that is stored already serialised, so that its size on the page is always known. The text is UTF-8 and
/// has no `<`, so it can neither end a script element nor start a comment in one.
class Json {
public:
    using Members = std::initializer_list<std::pair<const char*, Json>>;

    Json() : text_("null") {}
    template <std::integral Number>
    Json(Number number) : text_(std::same_as<Number, bool> ? (number ? "true" : "false") : std::to_string(number)) {}
    /// A long string is shortened, and bytes that are not UTF-8 become U+FFFD.
    Json(std::string_view string);
    Json(const std::string& string) : Json(std::string_view(string)) {}
    Json(const char* string) : Json(std::string_view(string)) {}
    Json(Dim3 size) : Json(array({size.x, size.y, size.z})) {}

    static Json object(Members members = {});
    static Json array(std::initializer_list<Json> items = {});

    template <class Items>
    static Json array_of(const Items& items) {
        Json list = array();
        for (const auto& item : items) list.push(item);
        return list;
    }

    /// Adds a new member to an object. The key is not escaped.
    void add(std::string_view key, const Json& value);
    /// Appends an element to an array.
    void push(const Json& item);

    const std::string& text() const { return text_; }

private:
    void append(std::string_view entry);

    std::string text_;
};

/// Cuts the text to at most `max_bytes` at a character boundary, and appends how many bytes were cut.
std::string shortened(std::string_view text, std::size_t max_bytes);

}  // namespace simt::report::page
