#include "toolchain/compilers/amendments.hpp"

#include <algorithm>
#include <cctype>
#include <string_view>

namespace simt::toolchain {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::string_view kBlanks = " \t";

/// The position after the comment, the string or the single character at `at`.
std::size_t next_piece(std::string_view text, std::size_t at) {
    const std::string_view rest = text.substr(at);
    const auto after = [&](std::string_view end) { return std::min(rest.find(end, 2), rest.size()) + end.size() + at; };
    if (rest.starts_with("//")) return after("\n");
    if (rest.starts_with("/*")) return after("*/");
    if (rest.starts_with("'\"'") || rest.starts_with("\\\"")) return at + 2;
    if (!rest.starts_with('"')) return at + 1;
    std::size_t end = 1;
    while (end < rest.size() && rest[end] != '"' && rest[end] != '\n') end += rest[end] == '\\' ? 2 : 1;
    return at + end + 1;
}

/// The position after three of `bracket` that start at `at`, with blanks allowed between them.
std::size_t after_three(std::string_view text, std::size_t at, char bracket) {
    if (text[at] != bracket) return kNone;
    for (int more = 0; more < 2; ++more) {
        at = text.find_first_not_of(kBlanks, at + 1);
        if (at == kNone || text[at] != bracket) return kNone;
    }
    return at + 1;
}

/// Where the closing brackets start, given the position after the opening ones.
std::size_t find_closing(std::string_view text, std::size_t at) {
    for (int depth = 0; at < text.size() && text[at] != ';'; at = next_piece(text, at)) {
        depth += static_cast<int>(text[at] == '(') - static_cast<int>(text[at] == ')');
        const std::size_t next = text.find_first_not_of(" \t\r\n\\", after_three(text, at, '>'));
        if (depth == 0 && next != kNone && text[next] == '(') return at;
    }
    return kNone;
}

bool is_in_name(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// Where the parenthesis of an `asm` statement that starts at `at` is.
std::size_t find_asm_opening(std::string_view text, std::size_t at) {
    const auto skip_any = [&](std::initializer_list<std::string_view> words) {
        const auto* const word =
            std::ranges::find_if(words, [&](auto each) { return text.substr(at).starts_with(each); });
        if (word != words.end()) at = std::min(text.find_first_not_of(" \t\r\n\\", at + word->size()), text.size());
        return word != words.end();
    };
    if ((at > 0 && is_in_name(text[at - 1])) || !skip_any({"asm", "__asm__", "__asm"})) return kNone;
    skip_any({"volatile", "__volatile__", "__volatile"});
    return text.substr(at).starts_with('(') ? at : kNone;
}

std::string escape_in_string(std::string_view literal) {
    std::string escaped;
    for (std::size_t at = 0; at < literal.size(); ++at) {
        escaped += literal[at];
        if (literal[at] != '%' || at + 1 == literal.size()) continue;
        const auto next = static_cast<unsigned char>(literal[at + 1]);
        if (next == '%') ++at;
        // `%n1` is operand 1, negated.
        const bool is_operand = next == 'n' && literal.find_first_of("0123456789", at) == at + 2;
        if (next == '%' || next == '_' || (std::isalpha(next) != 0 && !is_operand)) escaped += '%';
    }
    return escaped;
}

}  // namespace

std::string close_up_launch_brackets(std::string source) {
    const auto close_up = [&](std::size_t at) {
        const char bracket = source[at];
        const std::size_t length = after_three(source, at, bracket) - at;
        source.replace(at, length, std::string(3, bracket).append(length - 3, ' '));
    };
    for (std::size_t at = 0; at < source.size(); at = next_piece(source, at)) {
        const std::size_t closing = find_closing(source, after_three(source, at, '<'));
        if (closing == kNone) continue;
        const std::string_view before = std::string_view(source).substr(0, at);
        if (before.substr(0, before.find_last_not_of(kBlanks) + 1).ends_with("operator")) continue;
        close_up(at);
        close_up(closing);
        at = closing;
    }
    return source;
}

std::string put_alignment_first(std::string source) {
    constexpr std::string_view kShared = "__shared__";
    for (std::size_t at = 0; at < source.size(); at = next_piece(source, at)) {
        if (source.compare(at, kShared.size(), kShared) != 0) continue;
        const std::size_t next = source.find_first_not_of(kBlanks, at + kShared.size());
        if (next == kNone || !std::string_view(source).substr(next).starts_with("alignas(")) continue;
        std::size_t end = source.find('(', next) + 1;
        for (int depth = 1; depth > 0 && end < source.size() && source[end] != '\n'; ++end)
            depth += static_cast<int>(source[end] == '(') - static_cast<int>(source[end] == ')');
        // It must also go before `extern` or `static`.
        std::size_t begin = at;
        for (const std::string_view word : {"extern ", "static "})
            begin -= std::string_view(source).substr(0, at).ends_with(word) ? word.size() : 0;
        source.replace(begin, end - begin,
                       source.substr(next, end - next) + ' ' + source.substr(begin, next - 1 - begin));
        at = end - 1;
    }
    return source;
}

std::string escape_register_names(std::string source) {
    for (std::size_t at = 0; at < source.size(); at = next_piece(source, at)) {
        const std::size_t opening = find_asm_opening(source, at);
        if (opening == kNone) continue;
        std::string escaped;
        std::size_t end = opening + 1;
        for (int depth = 1; end < source.size() && depth > 0 && source[end] != ':'; end = next_piece(source, end)) {
            depth += static_cast<int>(source[end] == '(') - static_cast<int>(source[end] == ')');
            const std::string_view piece = std::string_view(source).substr(end, next_piece(source, end) - end);
            escaped += piece.starts_with('"') ? escape_in_string(piece) : std::string(piece);
        }
        // Without a colon, both compilers take the text as it is.
        if (end < source.size() && source[end] == ':') source.replace(opening + 1, end - opening - 1, escaped);
    }
    return source;
}

}  // namespace simt::toolchain
