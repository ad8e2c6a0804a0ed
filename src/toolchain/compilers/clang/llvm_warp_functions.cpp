// The passes that keep the optimiser from changing what shuffles, votes and other warp functions return.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "support/text.hpp"
#include "toolchain/compilers/clang/llvm_passes.hpp"
#include "toolchain/compilers/clang/llvm_text.hpp"

namespace simt::toolchain {
namespace {

/// The `#3` that names a set of function attributes, or an empty view.
std::string_view attribute_group(IrTokens tokens) {
    const auto found = std::ranges::find_if(tokens, [](std::string_view token) { return token.starts_with('#'); });
    return found == tokens.end() ? std::string_view() : *found;
}

/// Tells which calls of a module are convergent. The attribute is on the call or, for an intrinsic, on its declaration.
class ConvergentCalls {
public:
    explicit ConvergentCalls(std::string_view module) {
        for (const std::string_view text : split(module, '\n')) {
            if (!text.starts_with("attributes ") && !text.starts_with("declare ")) continue;
            const IrLine line(text);
            const IrTokens tokens = line.tokens();
            const std::string_view group = attribute_group(tokens);
            if (line.opcode() == "attributes") {
                is_convergent_[group] = contains(tokens, "convergent");
                continue;
            }
            const auto name = std::ranges::find_if(tokens, [](auto token) { return token.starts_with('@'); });
            if (name == tokens.end()) line.fail("a declaration");
            declared_groups_[*name] = group;
        }
    }

    bool includes(const IrLine& line, const IrCall& call) const {
        const auto is_convergent = [&](std::string_view group) {
            if (group.empty()) return false;
            const auto found = is_convergent_.find(group);
            if (found == is_convergent_.end()) line.fail("the attributes of a call");
            return found->second;
        };
        const auto declared = declared_groups_.find(call.callee);
        if (declared == declared_groups_.end() && call.callee.starts_with("@llvm.")) line.fail("an intrinsic");
        return is_convergent(attribute_group(call.after_arguments)) ||
               (declared != declared_groups_.end() && is_convergent(declared->second));
    }

private:
    std::map<std::string_view, bool> is_convergent_;                ///< By attribute group.
    std::map<std::string_view, std::string_view> declared_groups_;  ///< By function.
};

bool works_across_a_warp(std::string_view assembly) {
    constexpr std::string_view kOpcodes[] = {"activemask.", "shfl.", "vote.", "match.", "redux.", "elect."};
    return std::ranges::any_of(
        kOpcodes, [&](std::string_view opcode) { return assembly.find(opcode) != std::string_view::npos; });
}

/// If the line is non-volatile inline assembly that works across a warp, returns its `asm volatile` equivalent.
std::optional<std::string> make_warp_assembly_volatile(const IrLine& line) {
    const std::optional<IrCall> call = line.call();
    if (!call || call->callee != "asm" || contains(call->before_arguments, "sideeffect")) return std::nullopt;
    const IrTokens assembly = call->before_arguments.subspan(find_unbracketed(call->before_arguments, {"asm"}));
    if (!works_across_a_warp(text_of(assembly))) return std::nullopt;
    // The call's attribute group says that it touches no memory, which would still let LLVM merge two such calls.
    const std::string_view group = attribute_group(call->after_arguments);
    if (group.empty()) line.fail("inline assembly");
    const std::string_view between(assembly.front().end(), group.begin());
    return line.with({between.begin(), group.end()}, fmt::format(" sideeffect{}convergent nomerge nounwind", between));
}

}  // namespace

std::string keep_convergent_calls_in_place(std::string_view module) {
    const ConvergentCalls convergent_calls(module);
    return rewrite_lines(module, "call ", [&](const IrLine& line) -> std::optional<std::string> {
        if (std::optional<std::string> assembly = make_warp_assembly_volatile(line)) return assembly;
        const std::optional<IrCall> call = line.call();
        if (!call && !line.opcode().empty() && contains(line.tokens(), "call")) line.fail("a call");
        if (!call || !convergent_calls.includes(line, *call)) return std::nullopt;
        return line.with(call->closing_parenthesis, ") nomerge");
    });
}

std::string allow_loads_of_unset_values(std::string_view module) {
    return rewrite_lines(module, "!noundef", [](const IrLine& line) -> std::optional<std::string> {
        const IrTokens tokens = line.tokens();
        const std::size_t at = find_unbracketed(tokens, {"!noundef"});
        if (at == tokens.size()) return std::nullopt;
        if (at == 0 || tokens[at - 1] != "," || at + 1 == tokens.size() || tokens[at + 1].size() < 2) {
            line.fail("!noundef");
        }
        return line.with(text_of(tokens.subspan(at - 1, 3)), "");
    });
}

std::string allow_unset_references(std::string_view module) {
    return rewrite_lines(module, "dereferenceable", [](const IrLine& line) -> std::optional<std::string> {
        if (line.opcode().empty()) return std::nullopt;
        constexpr std::size_t kAttributeTokens = 4;  // dereferenceable ( 16 )
        const IrTokens tokens = line.tokens();
        std::string kept;
        const char* copied = line.text().data();
        for (std::size_t at = 1; at < tokens.size(); ++at) {
            if (tokens[at] != "dereferenceable" && tokens[at] != "dereferenceable_or_null") continue;
            const std::size_t last = at + kAttributeTokens - 1;
            if (last >= tokens.size() || tokens[at + 1] != "(" || tokens[last] != ")") line.fail("a reference");
            kept.append(copied, tokens[at - 1].end());
            copied = tokens[last].end();
        }
        return kept.append(copied, line.text().end());
    });
}

}  // namespace simt::toolchain
