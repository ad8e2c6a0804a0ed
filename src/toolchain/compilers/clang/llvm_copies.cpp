// The pass that makes clang move a short vector, such as a float4, in one access as nvcc does.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "toolchain/compilers/clang/llvm_passes.hpp"
#include "toolchain/compilers/clang/llvm_text.hpp"

namespace simt::toolchain {
namespace {

constexpr unsigned kWordBytes = 4;
constexpr unsigned kWidestAccessBytes = 16;
constexpr unsigned kLongestCopyBytes = 64;

/// A pointer argument: `ptr align 16 %7`, or `i8* align 16 %7` under clang 14, whose pointers have types.
struct Pointer {
    bool is_typed = false;
    bool is_generic = false;  ///< It names no address space.
    unsigned alignment = 0;
    std::string_view value;
};

struct Copy {
    Pointer to, from;
    unsigned bytes = 0;  ///< 0 if the size is not a constant.
    bool is_volatile = false;
    std::string source_line;  ///< The debug location, such as `, !dbg !12`, or empty.
};

/// 0 if the token is not a number.
unsigned number_in(std::string_view token) {
    unsigned number = 0;
    std::from_chars(token.data(), token.data() + token.size(), number);
    return number;
}

/// The token after `word`, or an empty view.
std::string_view token_after(IrTokens tokens, std::string_view word) {
    const std::size_t at = find_unbracketed(tokens, {word});
    return at + 1 < tokens.size() ? tokens[at + 1] : std::string_view();
}

Pointer parse_pointer(const IrLine& line, IrTokens tokens) {
    const IrTokens value = trailing_value(tokens);
    if (value.empty() || (tokens.front() != "ptr" && tokens.front() != "i8")) line.fail("an operand of memcpy");
    return {.is_typed = tokens.front() == "i8",
            .is_generic = token_after(tokens, "addrspace").empty(),
            .alignment = number_in(token_after(tokens, "align")),
            .value = text_of(value)};
}

Copy parse_copy(const IrLine& line, const IrCall& call) {
    const std::vector<IrTokens>& arguments = call.arguments;
    if (arguments.size() != 4 || std::ranges::any_of(arguments, &IrTokens::empty)) line.fail("a call of memcpy");
    const std::string_view location = token_after(call.after_arguments, "!dbg");
    return {.to = parse_pointer(line, arguments[0]),
            .from = parse_pointer(line, arguments[1]),
            .bytes = number_in(arguments[2].back()),
            .is_volatile = arguments[3].back() != "false",
            .source_line = location.empty() ? "" : fmt::format(", !dbg {}", location)};
}

/// Whether it copies something like a uchar4 or a float4. Eight bytes are left alone: clang keeps a float2 whole by
/// itself, and a pointer in a struct must stay a pointer for clang to infer its address space.
bool is_short_vector(const Copy& copy) {
    const unsigned access = copy.bytes == kWordBytes ? kWordBytes : kWidestAccessBytes;
    return !copy.is_volatile && copy.to.is_generic && copy.from.is_generic && copy.bytes > 0 &&
           copy.bytes <= kLongestCopyBytes && copy.bytes % access == 0 &&
           std::min(copy.to.alignment, copy.from.alignment) >= access;
}

/// The new values get names, because LLVM requires numbered values to be consecutive.
std::string load_and_store(const Copy& copy, const std::string& name) {
    const std::string type = fmt::format("<{} x i32>", copy.bytes / kWordBytes);
    std::string casts;
    const auto operand = [&](const Pointer& pointer, std::string_view role) {
        if (pointer.is_typed) casts += fmt::format("  {}{} = bitcast i8* {} to {}*\n", name, role, pointer.value, type);
        return fmt::format(
            "{}, align {}{}",
            pointer.is_typed ? fmt::format("{}* {}{}", type, name, role) : fmt::format("ptr {}", pointer.value),
            pointer.alignment, copy.source_line);
    };
    const std::string from = operand(copy.from, ".from");
    const std::string to = operand(copy.to, ".to");
    return fmt::format("{}  {} = load {}, {}\n  store {} {}, {}", casts, name, type, from, type, name, to);
}

}  // namespace

std::string vectorize_aligned_copies(std::string_view module) {
    constexpr std::string_view kMemcpy = "@llvm.memcpy";
    int count = 0;
    return rewrite_lines(module, kMemcpy, [&](const IrLine& line) -> std::optional<std::string> {
        const std::optional<IrCall> call = line.call_of(kMemcpy);
        if (!call) return std::nullopt;
        const Copy copy = parse_copy(line, *call);
        if (!is_short_vector(copy)) return std::nullopt;
        return load_and_store(copy, fmt::format("%simt.copy.{}", count++));
    });
}

}  // namespace simt::toolchain
