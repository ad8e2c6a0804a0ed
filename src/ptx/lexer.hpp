// Splits PTX text into tokens for the parser and the linker.
#pragma once

#include <string>
#include <string_view>

#include "support/failure.hpp"
#include "support/types.hpp"

namespace simt::ptx {

struct Token {
    enum class Kind {
        Word,       ///< A name or opcode with its dotted suffixes: `%tid.x`, `st.shared::cta.u8`.
        Directive,  ///< One dotted word: `.reg.b32` is two.
        Number,     ///< Any literal, not yet checked.
        String,     ///< A string literal, including its quotes.
        Symbol,     ///< Punctuation, an operator, or text that is no token at all.
        End,
    };
    Kind kind = Kind::End;
    std::string_view text;  ///< It points into the module's text, so it also gives the position.
    u32 line = 1;
};

/// The parser throws this internally. `parse` adds the context and turns it into a Failure.
struct SyntaxError {
    Failure::Kind kind;
    Token token;
    std::string problem;
};

[[noreturn]] void fail_invalid(const Token& at, std::string problem);
[[noreturn]] void fail_unsupported(const Token& at, std::string problem);

/// The number of newline characters.
u32 count_lines(std::string_view text);

/// Makes `text` fit for an error message: short, printable and on one line.
std::string excerpt(std::string_view text);

/// A stream of tokens with one token of lookahead. To look further ahead, copy the lexer, which is cheap.
class Lexer {
public:
    /// Starts at `offset`, which is on that line.
    explicit Lexer(std::string_view text, std::size_t offset = 0, u32 line = 1)
        : text_(text), position_(offset), line_(line) {
        take();
    }

    const Token& peek() const { return next_; }
    bool at(Token::Kind kind) const { return next_.kind == kind; }
    bool at(std::string_view text) const { return next_.text == text; }

    Token take();
    bool accept(std::string_view text) {
        if (!at(text)) return false;
        take();
        return true;
    }
    void expect(std::string_view text);
    Token expect(Token::Kind kind, std::string_view description);
    [[noreturn]] void fail_expecting(std::string_view description) const;

    /// Takes a string and decodes its escapes.
    std::string take_string();
    /// Skips `{ ... }` and returns the closing brace. It makes no tokens, so it passes over gigabytes in a second.
    Token skip_braces();

    /// The text from the next token on.
    std::string_view rest() const { return text_.substr(offset_of(next_)); }
    std::size_t offset_of(const Token& token) const {
        return static_cast<std::size_t>(token.text.data() - text_.data());
    }
    /// Drops the first `bytes` of rest().
    void skip(std::size_t bytes);

    /// Counts one level of nesting while it exists, so that deeply nested text gives an error and not a stack overflow.
    class Nesting {
    public:
        explicit Nesting(Lexer& lexer);
        Nesting(const Nesting&) = delete;
        Nesting& operator=(const Nesting&) = delete;
        ~Nesting() { --lexer_.depth_; }

    private:
        Lexer& lexer_;
    };

private:
    char ahead(std::size_t distance = 0) const {
        return position_ + distance < text_.size() ? text_[position_ + distance] : '\0';
    }
    void skip_blanks();
    bool skip_comment();
    Token::Kind scan();
    void scan_name();
    void scan_suffix();
    void scan_number();
    bool scan_string();
    void scan_symbol();

    std::string_view text_;
    std::size_t position_;
    u32 line_;
    u32 depth_ = 0;
    Token next_;
};

}  // namespace simt::ptx
