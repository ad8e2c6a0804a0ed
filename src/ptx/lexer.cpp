#include "ptx/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

namespace simt::ptx {
namespace {

constexpr u32 kMaxNesting = 256;
constexpr std::size_t kMaxExcerpt = 160;

// <cctype> would depend on the host program's locale.
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_name_part(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '$'; }
constexpr bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// Decodes the escape at the front of `rest`, which follows a backslash, and removes it.
char take_escape(std::string_view& rest) {
    const std::size_t digits = std::min(rest.substr(0, 3).find_first_not_of("01234567"), rest.substr(0, 3).size());
    if (digits > 0) {
        unsigned value = 0;
        for (const char digit : rest.substr(0, digits)) value = value * 8 + static_cast<unsigned>(digit - '0');
        rest.remove_prefix(digits);
        return static_cast<char>(value);
    }
    constexpr std::string_view kLetters = "abfnrtv";
    constexpr std::string_view kControls = "\a\b\f\n\r\t\v";
    const char c = rest.front();
    rest.remove_prefix(1);
    const std::size_t known = kLetters.find(c);
    return known == std::string_view::npos ? c : kControls[known];
}

/// The compiler turns these 16 characters into one of the host's vector registers.
using Chunk = char __attribute__((vector_size(16)));

std::size_t find_brace_comment_or_string(std::string_view text, std::size_t from) {
    for (; text.size() - from >= sizeof(Chunk); from += sizeof(Chunk)) {
        Chunk chunk;
        std::memcpy(&chunk, text.data() + from, sizeof chunk);
        const auto [low, high] =
            std::bit_cast<std::array<u64, 2>>((chunk == '{') | (chunk == '}') | (chunk == '/') | (chunk == '"'));
        if ((low | high) != 0) return from + (low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(high)) / 8;
    }
    return std::min(text.find_first_of("{}/\"", from), text.size());
}

}  // namespace

u32 count_lines(std::string_view text) {
    // A loop of fixed length with an 8-bit sum is one that the compiler vectorises.
    constexpr std::size_t kStep = 128;
    u32 lines = 0;
    for (; text.size() >= kStep; text.remove_prefix(kStep)) {
        u8 sum = 0;
        for (std::size_t i = 0; i < kStep; ++i) sum += static_cast<u8>(text[i] == '\n');
        lines += sum;
    }
    return lines + static_cast<u32>(std::ranges::count(text, '\n'));
}

void fail_invalid(const Token& at, std::string problem) {
    throw SyntaxError{Failure::Kind::InvalidPtx, at, std::move(problem)};
}

void fail_unsupported(const Token& at, std::string problem) {
    throw SyntaxError{Failure::Kind::Unsupported, at, std::move(problem)};
}

std::string excerpt(std::string_view text) {
    std::string shown;
    for (const char c : text) {
        if (shown.size() >= kMaxExcerpt) return shown + "...";
        if (!is_blank(c)) {
            shown += c > ' ' && c <= '~' ? c : '?';
        } else if (!shown.empty() && shown.back() != ' ') {
            shown += ' ';
        }
    }
    if (shown.ends_with(' ')) shown.pop_back();
    return shown;
}

Lexer::Nesting::Nesting(Lexer& lexer) : lexer_(lexer) {
    if (lexer.depth_ == kMaxNesting) {
        fail_unsupported(lexer.peek(), fmt::format("nested more than {} levels deep", kMaxNesting));
    }
    ++lexer.depth_;
}

Token Lexer::take() {
    skip_blanks();
    const std::size_t start = position_;
    const Token::Kind kind = scan();
    return std::exchange(next_, Token{kind, text_.substr(start, position_ - start), line_});
}

void Lexer::expect(std::string_view text) {
    if (!accept(text)) fail_expecting(fmt::format("'{}'", text));
}

Token Lexer::expect(Token::Kind kind, std::string_view description) {
    if (!at(kind)) fail_expecting(description);
    return take();
}

void Lexer::fail_expecting(std::string_view description) const {
    std::string found = fmt::format("'{}'", excerpt(next_.text));
    if (at(Token::Kind::End)) found = "the end of the text";
    if (at("/*")) found = "a comment that never ends";
    if (at("\"")) found = "a string that never ends";
    fail_invalid(next_, fmt::format("expected {}, found {}", description, found));
}

std::string Lexer::take_string() {
    std::string_view rest = expect(Token::Kind::String, "a string").text;
    rest = rest.substr(1, rest.size() - 2);
    std::string decoded;
    while (!rest.empty()) {
        const char c = rest.front();
        rest.remove_prefix(1);
        decoded += c == '\\' ? take_escape(rest) : c;
    }
    return decoded;
}

Token Lexer::skip_braces() {
    if (!at("{")) fail_expecting("'{'");
    for (std::size_t depth = 1; depth > 0;) {
        position_ = find_brace_comment_or_string(text_, position_);
        const char c = ahead();
        if (position_ == text_.size()) break;
        if (c == '/' ? skip_comment() : c == '"' && scan_string()) continue;
        depth += static_cast<std::size_t>(c == '{') - static_cast<std::size_t>(c == '}');
        if (depth > 0) ++position_;
    }
    skip(position_ - offset_of(next_));
    if (!at("}")) fail_expecting("'}'");
    return take();
}

void Lexer::skip(std::size_t bytes) {
    line_ = next_.line + count_lines(rest().substr(0, bytes));
    position_ = offset_of(next_) + bytes;
    take();
}

void Lexer::skip_blanks() {
    while (true) {
        const char c = ahead();
        if (is_blank(c)) {
            line_ += static_cast<u32>(c == '\n');
            ++position_;
        } else if ((c != '/' && c != '#') || !skip_comment()) {
            return;
        }
    }
}

bool Lexer::skip_comment() {
    const std::string_view rest = text_.substr(position_);
    const bool line_marker = rest.starts_with("#line") || (rest.starts_with("# ") && is_digit(ahead(2)));
    if (rest.starts_with("//") || line_marker) {
        position_ += std::min(rest.find('\n'), rest.size());
        return true;
    }
    const std::size_t end = rest.starts_with("/*") ? rest.find("*/", 2) : std::string_view::npos;
    if (end == std::string_view::npos) return false;
    line_ += count_lines(rest.substr(0, end));
    position_ += end + 2;
    return true;
}

Token::Kind Lexer::scan() {
    if (position_ == text_.size()) return Token::Kind::End;
    const char c = ahead();
    if (is_digit(c) || (c == '.' && is_digit(ahead(1)))) {
        scan_number();
        return Token::Kind::Number;
    }
    if (is_name_part(c) || (c == '%' && is_name_part(ahead(1)))) {
        scan_name();
        while (ahead() == '.' && is_name_part(ahead(1))) scan_suffix();
        return Token::Kind::Word;
    }
    if (c == '.' && is_name_part(ahead(1))) {
        scan_suffix();
        return Token::Kind::Directive;
    }
    if (c == '"' && scan_string()) return Token::Kind::String;
    scan_symbol();
    return Token::Kind::Symbol;
}

/// Consumes the first character without checking it, then the rest of the name.
void Lexer::scan_name() {
    ++position_;
    while (is_name_part(ahead())) ++position_;
}

void Lexer::scan_suffix() {
    scan_name();
    while (ahead() == ':' && ahead(1) == ':' && is_name_part(ahead(2))) {
        ++position_;
        scan_name();
    }
}

void Lexer::scan_number() {
    // In `0x1e+2` the sign is an operator, in `1e+2` a part of the exponent.
    bool decimal = true;
    for (char c = ahead(); is_name_part(c) || c == '.'; c = ahead()) {
        ++position_;
        const bool exponent = c == 'e' || c == 'E';
        if (exponent && decimal && (ahead() == '+' || ahead() == '-')) ++position_;
        decimal = decimal && !is_letter(c);
    }
}

bool Lexer::scan_string() {
    for (std::size_t i = 1; ahead(i) != '\0' && ahead(i) != '\n'; ++i) {
        if (ahead(i) == '"') {
            position_ += i + 1;
            return true;
        }
        if (ahead(i) == '\\' && ahead(i + 1) != '\n') ++i;
    }
    return false;
}

void Lexer::scan_symbol() {
    static constexpr std::array<std::string_view, 9> kPairs = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "/*"};
    const auto matches = [&](std::string_view pair) { return pair[0] == ahead() && pair[1] == ahead(1); };
    position_ += std::ranges::any_of(kPairs, matches) ? 2 : 1;
}

}  // namespace simt::ptx
