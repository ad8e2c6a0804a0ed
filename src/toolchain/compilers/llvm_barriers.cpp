#include "toolchain/compilers/llvm_barriers.hpp"

#include "support/text.hpp"

namespace simt::toolchain {
namespace {

bool calls_barrier(std::string_view line) {
    const auto has = [&](std::string_view text) { return line.find(text) != std::string_view::npos; };
    const bool is_instruction = line.starts_with("  ");
    return is_instruction && (has(" @llvm.nvvm.bar") || has(" @llvm.nvvm.membar"));
}

}  // namespace

std::string pin_accesses_at_barriers(std::string_view module) {
    constexpr std::string_view kClobber = "  call void asm sideeffect \"\", \"~{memory}\"() nounwind\n";
    std::string result;
    for (const std::string_view line : split(module, '\n')) {
        const std::string_view clobber = calls_barrier(line) ? kClobber : "";
        result.append(clobber).append(line).append("\n").append(clobber);
    }
    return result;
}

}  // namespace simt::toolchain
