// Reads textual LLVM IR a line at a time, as tokens, so that a user's string or name is never taken for an instruction.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace simt::toolchain {

/// Each token is a view into its line: a word, a name with its sigil (`@f`, `%1`, `#2`), a string with its quotes, or
/// one punctuation character.
using IrTokens = std::span<const std::string_view>;

/// The parts of a call, such as `%r = call i32 @f(i32 1) #2, !dbg !3`.
struct IrCall {
    std::string_view callee;    ///< `@f`, `%pointer`, or `asm` for inline assembly.
    IrTokens before_arguments;  ///< From the start of the line.
    std::vector<IrTokens> arguments;
    std::string_view closing_parenthesis;
    IrTokens after_arguments;
};

class IrLine {
public:
    explicit IrLine(std::string_view text);

    std::string_view text() const { return text_; }
    IrTokens tokens() const { return tokens_; }

    /// The instruction's name, or the first token of a line that assigns nothing, such as `declare`.
    std::string_view opcode() const;

    /// Nothing if the line is not a call.
    std::optional<IrCall> call() const;

    /// The line's call if its callee's name starts with `prefix`. Fails if an instruction uses such a function in any
    /// other way.
    std::optional<IrCall> call_of(std::string_view prefix) const;

    /// The line with `replacement` in place of `part`, which is a view into it.
    std::string with(std::string_view part, std::string_view replacement) const;

    /// Throws the Failure for IR in a form that simt does not know. `what` is a noun phrase, such as "a call".
    [[noreturn]] void fail(std::string_view what) const;

private:
    std::string_view text_;
    std::vector<std::string_view> tokens_;
};

/// Replaces each line that contains `hint` by what `rewrite` returns for it, if anything. The hint only saves time.
std::string rewrite_lines(std::string_view module, std::string_view hint,
                          const std::function<std::optional<std::string>(const IrLine&)>& rewrite);

/// The text from the first token to the last.
std::string_view text_of(IrTokens tokens);

/// The index of the first of `words` that is outside all brackets, or the number of tokens.
std::size_t find_unbracketed(IrTokens tokens, std::initializer_list<std::string_view> words);

/// The pieces between the commas that are outside all brackets.
std::vector<IrTokens> split_at_commas(IrTokens tokens);

/// The scalar value that ends `TYPE ATTRIBUTES VALUE`: one token, or a constant expression. Empty if it is neither.
IrTokens trailing_value(IrTokens tokens);

bool contains(IrTokens tokens, std::string_view token);

}  // namespace simt::toolchain
