#include "toolchain/compilers/llvm_copies.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "support/text.hpp"

namespace simt::toolchain {
namespace {

constexpr unsigned kWordBytes = 4;
constexpr unsigned kWidestAccessBytes = 16;
constexpr unsigned kLongestCopyBytes = 64;

/// `ptr align 16 %7`. Under clang 14, whose pointers have types, `i8* align 16 %7`.
struct Pointer {
    bool typed = false;
    unsigned alignment = 0;
    std::string_view value;
};

struct Copy {
    Pointer to, from;
    unsigned bytes = 0;
    std::string_view metadata;  ///< `, !dbg !12`, or nothing.
};

bool take(std::string_view& text, std::string_view word) {
    if (!text.starts_with(word)) return false;
    text.remove_prefix(word.size());
    return true;
}

bool take_number(std::string_view& text, unsigned& number) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    return error == std::errc();
}

bool take_pointer(std::string_view& text, Pointer& pointer) {
    pointer.typed = take(text, "i8* align ");
    if (!pointer.typed && !take(text, "ptr align ")) return false;
    if (!take_number(text, pointer.alignment) || !take(text, " ")) return false;
    // A constant expression has commas of its own.
    std::size_t end = 0;
    for (int depth = 0; end < text.size() && (depth > 0 || text[end] != ','); ++end) {
        depth += static_cast<int>(text[end] == '(') - static_cast<int>(text[end] == ')');
    }
    pointer.value = text.substr(0, end);
    text.remove_prefix(end);
    return take(text, ", ");
}

/// The line's parts if it is a copy of a known size that is not volatile.
std::optional<Copy> copy_in(std::string_view line) {
    if (!take(line, "  call void @llvm.memcpy.")) return std::nullopt;
    Copy copy;
    if (!(take(line, "p0.p0.i64(") || take(line, "p0i8.p0i8.i64(")) || !take_pointer(line, copy.to) ||
        !take_pointer(line, copy.from) || !take(line, "i64 ") || !take_number(line, copy.bytes) ||
        !take(line, ", i1 false)")) {
        return std::nullopt;
    }
    if (line.starts_with(", !dbg ")) copy.metadata = line.substr(0, line.find(',', 1));
    return copy;
}

/// A uchar4 or a float4, say. Eight bytes are left alone: clang keeps a float2 whole by itself, and a pointer in a
/// struct must stay a pointer for clang to know which memory it leads to.
bool is_short_vector(const Copy& copy) {
    const unsigned access = copy.bytes == kWordBytes ? kWordBytes : kWidestAccessBytes;
    return copy.bytes > 0 && copy.bytes <= kLongestCopyBytes && copy.bytes % access == 0 &&
           std::min(copy.to.alignment, copy.from.alignment) >= access;
}

/// The new values have names, since a number would upset the count of those that follow.
std::string load_and_store(const Copy& copy, const std::string& name) {
    const std::string type = fmt::format("<{} x i32>", copy.bytes / kWordBytes);
    std::string casts;
    const auto operand = [&](const Pointer& pointer, std::string_view role) {
        if (pointer.typed) casts += fmt::format("  {}{} = bitcast i8* {} to {}*\n", name, role, pointer.value, type);
        return fmt::format(
            "{}, align {}{}",
            pointer.typed ? fmt::format("{}* {}{}", type, name, role) : fmt::format("ptr {}", pointer.value),
            pointer.alignment, copy.metadata);
    };
    const std::string from = operand(copy.from, ".from");
    const std::string to = operand(copy.to, ".to");
    return fmt::format("{}  {} = load {}, {}\n  store {} {}, {}", casts, name, type, from, type, name, to);
}

}  // namespace

std::string keep_aligned_copies_whole(std::string_view module) {
    std::string result;
    int count = 0;
    for (const std::string_view line : split(module, '\n')) {
        if (const auto copy = copy_in(line); copy && is_short_vector(*copy)) {
            result += load_and_store(*copy, fmt::format("%simt.copy.{}", count++));
        } else {
            result += line;
        }
        result += '\n';
    }
    return result;
}

}  // namespace simt::toolchain
