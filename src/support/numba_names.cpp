// Numba mangles a function as C++ would: its module and scopes, its name, two ABI tags and its parameters' types. The
// tags are a serial number such as "v1", and the compiler's flags. The demangler refuses a long symbol, so it is no
// help.
#include "support/numba_names.hpp"

#include <bit>
#include <charconv>

namespace simt {
namespace {

bool take(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

/// Takes a length and that many characters. The result is empty if the text does not start with those.
std::string_view take_identifier(std::string_view& text) {
    std::size_t length = 0;
    const auto digits = std::from_chars(text.data(), text.data() + text.size(), length).ptr - text.data();
    if (length == 0 || length > text.size() - digits) return {};
    const std::string_view identifier = text.substr(digits, length);
    text.remove_prefix(digits + length);
    return identifier;
}

/// Takes a byte that is written as in "_c3".
std::optional<unsigned char> take_escape(std::string_view& text) {
    unsigned char byte = 0;
    if (text.size() < 3 || text[0] != '_') return std::nullopt;
    if (std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr != text.data() + 3) return std::nullopt;
    text.remove_prefix(3);
    return byte;
}

/// The character whose escaped UTF-8 starts `text`. Numba does not escape '_', so "_ab" alone is plain text.
std::string escaped_character(std::string_view text) {
    const std::optional<unsigned char> first = take_escape(text);
    const int length = first ? std::countl_one(*first) : 0;
    if (length < 2 || length > 4) return {};
    std::string character(1, static_cast<char>(*first));
    while (std::ssize(character) < length) {
        const std::optional<unsigned char> next = take_escape(text);
        if (!next || std::countl_one(*next) != 1) return {};
        character += static_cast<char>(*next);
    }
    return character;
}

std::string unescaped(std::string_view name) {
    if (name == "_3clambda_3e") return "<lambda>";
    std::string text;
    while (!name.empty()) {
        const std::string character = escaped_character(name);
        text += character.empty() ? name.substr(0, 1) : character;
        name.remove_prefix(character.empty() ? 1 : 3 * character.size());
    }
    return text;
}

}  // namespace

std::optional<std::string> numba_function_name(std::string_view symbol) {
    if (!take(symbol, "_ZN")) return std::nullopt;
    std::string_view name;
    for (std::string_view part; !(part = take_identifier(symbol)).empty();) name = part;
    const bool has_tags = take(symbol, "B") && take_identifier(symbol).starts_with('v') && take(symbol, "B");
    return has_tags ? std::optional(unescaped(name)) : std::nullopt;
}

}  // namespace simt
