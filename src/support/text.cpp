#include "support/text.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include <cstdlib>
#include <memory>

#include "support/numba_names.hpp"

namespace simt {
namespace {

/// Finds the last `wanted` at or before `from` that is outside all brackets.
std::size_t rfind_outside_brackets(std::string_view text, char wanted, std::size_t from) {
    int depth = 0;
    for (std::size_t i = from + 1; i-- > 0;) {
        const char c = text[i];
        depth +=
            static_cast<int>(c == ')' || c == '>' || c == '}') - static_cast<int>(c == '(' || c == '<' || c == '{');
        if (depth == 0 && c == wanted) return i;
    }
    return std::string_view::npos;
}

}  // namespace

std::string hex(u64 value) { return fmt::format("{:#x}", value); }

std::string counted(u64 count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find(separator), text.size());
        if (end > 0) pieces.push_back(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return pieces;
}

std::string demangle(const std::string& symbol) {
    // Only mangled names are passed on, or a C function named `f` would be demangled as the type `float`.
    if (!symbol.starts_with("_Z")) return symbol;
    const std::unique_ptr<char, decltype(&std::free)> text(
        abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
    return text ? text.get() : symbol;
}

std::string unqualified_name(const std::string& symbol) {
    const std::string name = demangle(symbol);
    const std::size_t scope = name.rfind("::");
    return scope == std::string::npos ? name : name.substr(scope + 2);
}

std::string kernel_display_name(const std::string& symbol) {
    if (const auto python_name = numba_function_name(symbol)) return *python_name;
    std::string name = demangle(symbol);
    for (std::size_t tag = 0; (tag = name.find("[abi:", tag)) != std::string::npos;)
        name.erase(tag, std::min(name.find(']', tag), name.size()) + 1 - tag);
    if (!name.ends_with(')')) return name;
    name = name.substr(0, rfind_outside_brackets(name, '(', name.size() - 1));
    constexpr std::string_view kReturnType = "void ";
    return name.starts_with(kReturnType) ? name.substr(kReturnType.size()) : name;
}

}  // namespace simt
