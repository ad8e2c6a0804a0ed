// The passes that keep the optimiser of older clangs from weakening barriers and atomics.
#include <fmt/core.h>

#include "toolchain/compilers/clang/llvm_passes.hpp"
#include "toolchain/compilers/clang/llvm_text.hpp"

namespace simt::toolchain {
namespace {

std::string set_atomics_volatile(std::string_view module, bool is_volatile) {
    return rewrite_lines(module, "atomicrmw", [&](const IrLine& line) -> std::optional<std::string> {
        const IrTokens tokens = line.tokens();
        const std::size_t at = find_unbracketed(tokens, {"atomicrmw"});
        if (at == tokens.size() || line.opcode().empty()) return std::nullopt;
        if (line.opcode() != "atomicrmw" || at + 1 == tokens.size()) line.fail("an atomic");
        return line.with(text_of(tokens.subspan(at, tokens[at + 1] == "volatile" ? 2 : 1)),
                         is_volatile ? "atomicrmw volatile" : "atomicrmw");
    });
}

}  // namespace

std::string clobber_memory_at_barriers(std::string_view module) {
    constexpr std::string_view kClobber = R"(  call void asm sideeffect "", "~{memory}"() nounwind)";
    return rewrite_lines(module, "@llvm.nvvm.", [&](const IrLine& line) -> std::optional<std::string> {
        if (!line.call_of("@llvm.nvvm.bar") && !line.call_of("@llvm.nvvm.membar")) return std::nullopt;
        return fmt::format("{0}\n{1}\n{0}", kClobber, line.text());
    });
}

std::string make_atomics_volatile(std::string_view module) { return set_atomics_volatile(module, true); }

std::string make_atomics_non_volatile(std::string_view module) { return set_atomics_volatile(module, false); }

}  // namespace simt::toolchain
