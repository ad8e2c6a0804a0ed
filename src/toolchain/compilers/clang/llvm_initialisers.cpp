// The pass that works around a crash in the PTX back end of clang 14 and 15.
#include <fmt/core.h>

#include <map>

#include "support/text.hpp"
#include "toolchain/compilers/clang/llvm_passes.hpp"
#include "toolchain/compilers/clang/llvm_text.hpp"

namespace simt::toolchain {
namespace {

/// Maps each wrapped variable's name to the expression that casts its address back to the original type.
using Casts = std::map<std::string_view, std::string>;

/// The parts of a global's definition: `@name = ... addrspace(1) global TYPE VALUE, align 8`.
struct Definition {
    std::string_view name, address_space;
    IrTokens type, value;
};

/// Nothing unless the line defines a scalar as an address with an offset.
std::optional<Definition> offset_address(const IrLine& line) {
    const IrTokens tokens = line.tokens();
    if (!line.opcode().starts_with('@') || !contains(tokens, "getelementptr")) return std::nullopt;
    const std::size_t keyword = find_unbracketed(tokens, {"global", "constant", "alias"});
    if (keyword == tokens.size()) line.fail("a global variable");
    if (tokens[keyword] == "alias") return std::nullopt;

    const IrTokens rest = tokens.subspan(keyword + 1);
    const IrTokens typed_value = rest.first(find_unbracketed(rest, {","}));
    const bool is_aggregate = !typed_value.empty() && typed_value.back().find_first_of("]}>") == 0;
    if (is_aggregate) return std::nullopt;
    const IrTokens value = trailing_value(typed_value);
    if (!contains(value, "getelementptr") || value.size() == typed_value.size()) line.fail("an initialiser");

    constexpr std::size_t kAddressSpaceTokens = 4;  // The tokens are `addrspace`, `(`, `1` and `)`.
    const std::size_t space = find_unbracketed(tokens, {"addrspace"});
    const bool has_space = space + kAddressSpaceTokens <= keyword;
    return Definition{.name = tokens.front(),
                      .address_space = has_space ? text_of(tokens.subspan(space, kAddressSpaceTokens)) : "",
                      .type = typed_value.first(typed_value.size() - value.size()),
                      .value = value};
}

std::string with_casts(IrTokens tokens, const Casts& casts) {
    std::string result;
    const char* copied = tokens.front().data();
    for (const std::string_view token : tokens) {
        const auto cast = casts.find(token);
        result.append(copied, token.data()).append(cast == casts.end() ? token : std::string_view(cast->second));
        copied = token.data() + token.size();
    }
    return result;
}

/// Only clang 14 needs casts: from 15 on, every pointer has the type `ptr`.
Casts casts_for(std::string_view module) {
    Casts casts;
    for (const std::string_view text : split(module, '\n')) {
        if (!text.starts_with('@')) continue;
        const IrLine line(text);
        const std::optional<Definition> found = offset_address(line);
        if (!found || !contains(found->value, "*")) continue;
        casts[found->name] = fmt::format("bitcast ({{ {0} }} {1}* {2} to {0} {1}*)", text_of(found->type),
                                         found->address_space, found->name);
    }
    return casts;
}

}  // namespace

std::string wrap_address_initialisers(std::string_view module) {
    const Casts casts = casts_for(module);
    return rewrite_lines(module, "@", [&](const IrLine& line) -> std::optional<std::string> {
        if (const std::optional<Definition> found = offset_address(line)) {
            const std::string_view type = text_of(found->type);
            return line.with({type.begin(), found->value.back().end()},
                             fmt::format("{{ {0} }} {{ {0} {1} }}", type, with_casts(found->value, casts)));
        }
        if (casts.empty() || line.tokens().empty()) return std::nullopt;
        return line.with(text_of(line.tokens()), with_casts(line.tokens(), casts));
    });
}

}  // namespace simt::toolchain
