#include "toolchain/compilers/llvm_atomics.hpp"

#include "support/text.hpp"

namespace simt::toolchain {
namespace {

std::string with_atomics_marked(std::string_view module, std::string_view mark) {
    constexpr std::string_view kOpcode = " = atomicrmw ";
    constexpr std::string_view kVolatile = "volatile ";
    std::string result;
    for (std::string_view line : split(module, '\n')) {
        const std::size_t opcode = line.find(kOpcode);
        if (line.starts_with("  %") && opcode != std::string_view::npos) {
            result.append(line.substr(0, opcode)).append(kOpcode).append(mark);
            line.remove_prefix(opcode + kOpcode.size());
            if (line.starts_with(kVolatile)) line.remove_prefix(kVolatile.size());
        }
        result.append(line).append("\n");
    }
    return result;
}

}  // namespace

std::string protect_atomics(std::string_view module) { return with_atomics_marked(module, "volatile "); }

std::string unprotect_atomics(std::string_view module) { return with_atomics_marked(module, ""); }

}  // namespace simt::toolchain
