#include "toolchain/compilers/llvm_initialisers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

#include "support/text.hpp"

namespace simt::toolchain {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

/// The parts of `@name = ... addrspace(1) global TYPE VALUE, align 8`.
struct Definition {
    std::string_view name, before_type, address_space, type, value, after_value;
};

/// The position after the first closing parenthesis that leaves no bracket open.
std::size_t end_of_expression(std::string_view text, std::size_t start) {
    int depth = 0;
    for (std::size_t i = start; i < text.size(); ++i) {
        depth += static_cast<int>(text[i] == '(') - static_cast<int>(text[i] == ')');
        if (depth == 0 && text[i] == ')') return i + 1;
    }
    return kNone;
}

bool has_open_bracket(std::string_view text) {
    const auto count = [&](char c) { return std::ranges::count(text, c); };
    return count('[') != count(']') || count('{') != count('}') || count('"') % 2 != 0;
}

std::size_t find_any(std::string_view text, std::initializer_list<std::string_view> words) {
    std::size_t first = kNone;
    for (const std::string_view word : words) first = std::min(first, text.find(word));
    return first;
}

/// The line's parts if it defines a scalar as an address with an offset.
std::optional<Definition> offset_address(std::string_view line) {
    if (!line.starts_with('@') || line.find(" getelementptr ") == kNone) return std::nullopt;
    const std::size_t keyword = find_any(line, {" global ", " constant "});
    if (keyword == kNone) return std::nullopt;
    const std::size_t type = line.find(' ', keyword + 1) + 1;
    const std::size_t value = find_any(line, {" getelementptr ", " bitcast ", " addrspacecast ", " ptrtoint "}) + 1;
    const std::size_t end = end_of_expression(line, value);
    if (value <= type || end == kNone || has_open_bracket(line.substr(type, value - type))) return std::nullopt;

    const std::size_t space = line.substr(0, keyword).find(" addrspace(");
    return Definition{.name = line.substr(0, line.find(" = ")),
                      .before_type = line.substr(0, type),
                      .address_space = space == kNone ? "" : line.substr(space, end_of_expression(line, space) - space),
                      .type = line.substr(type, value - 1 - type),
                      .value = line.substr(value, end - value),
                      .after_value = line.substr(end)};
}

/// The length of the name, the string or the single character that starts `text`.
std::size_t token_length(std::string_view text) {
    const std::size_t quote = text.starts_with('@') ? 1 : 0;
    if (text.substr(quote).starts_with('"')) return std::min(text.find('"', quote + 1), text.size() - 1) + 1;
    return quote == 1 ? std::min(text.find_first_of(" ,()]}>"), text.size()) : 1;
}

std::string replace_names(std::string_view line, const std::map<std::string_view, std::string>& replacements) {
    std::string result;
    while (!line.empty()) {
        const std::string_view token = line.substr(0, token_length(line));
        const auto found = replacements.find(token);
        result += found != replacements.end() ? std::string_view(found->second) : token;
        line.remove_prefix(token.size());
    }
    return result;
}

}  // namespace

std::string wrap_address_initialisers(std::string_view module) {
    const std::vector<std::string_view> lines = split(module, '\n');

    // clang 14's pointers have types, so each use must be cast back. Those of clang 15 are all `ptr`.
    std::map<std::string_view, std::string> casts;
    for (const std::string_view line : lines) {
        const auto found = offset_address(line);
        if (!found || found->value.find('*') == kNone) continue;
        casts[found->name] = fmt::format("bitcast ({{ {} }}{}* {} to {}{}*)", found->type, found->address_space,
                                         found->name, found->type, found->address_space);
    }

    std::string result;
    for (const std::string_view line : lines) {
        if (const auto found = offset_address(line)) {
            result += fmt::format("{}{{ {} }} {{ {} {} }}{}", found->before_type, found->type, found->type,
                                  replace_names(found->value, casts), found->after_value);
        } else {
            result += casts.empty() ? std::string(line) : replace_names(line, casts);
        }
        result += '\n';
    }
    return result;
}

}  // namespace simt::toolchain
