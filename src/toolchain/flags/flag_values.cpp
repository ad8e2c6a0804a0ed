#include "toolchain/flags/flag_values.hpp"

#include <algorithm>
#include <filesystem>

#include "support/text.hpp"

namespace simt::toolchain {

Arguments split_words(std::string_view text, std::string_view separators) {
    Arguments words(1);
    char quote = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '\\' && i + 1 < text.size()) {
            words.back() += text[++i];
        } else if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
            quote = quote == 0 ? c : '\0';
        } else if (quote == 0 && separators.find(c) != std::string_view::npos) {
            words.emplace_back();
        } else {
            words.back() += c;
        }
    }
    std::erase(words, "");
    return words;
}

void add_paths(Arguments& paths, const std::string& list) {
    std::error_code error;
    if (std::filesystem::exists(list, error)) return paths.push_back(list);
    for (const std::string_view path : split(list, ',')) paths.emplace_back(path);
}

bool starts_with_macro_name(std::string_view text) {
    const std::string_view name = text.substr(0, text.find_first_of("=(,"));
    return !name.empty() && std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
           std::all_of(name.begin(), name.end(), [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

Arguments split_definitions(std::string_view text) {
    Arguments definitions(1);
    int depth = 0;
    bool quoted = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '\\' && i + 1 < text.size()) {
            if (text[++i] != ',') definitions.back() += c;
            definitions.back() += text[i];
            continue;
        }
        quoted ^= c == '"';
        if (!quoted) depth += static_cast<int>(c == '(' || c == '{') - static_cast<int>(c == ')' || c == '}');
        if (c == ',' && !quoted && depth == 0 && starts_with_macro_name(text.substr(i + 1))) {
            definitions.emplace_back();
        } else {
            definitions.back() += c;
        }
    }
    return definitions;
}

}  // namespace simt::toolchain
