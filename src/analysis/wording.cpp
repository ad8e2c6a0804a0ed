#include "analysis/wording.hpp"

#include "support/text.hpp"

namespace simt::analysis {

std::string coordinates(Dim3 size, u64 index) {
    const Dim3 at = engine::position_in(size, index);
    if (size.z > 1) return concat("(", at.x, ",", at.y, ",", at.z, ")");
    return size.y > 1 ? concat("(", at.x, ",", at.y, ")") : concat(at.x);
}

std::string thread_name(const engine::Launch& launch, u64 block, u32 thread) {
    return concat("thread ", coordinates(launch.block, thread), " of block ", coordinates(launch.grid, block));
}

std::string numbered(std::string_view noun, u32 bits) {
    std::string text = concat(noun, std::has_single_bit(bits) ? " " : "s ");
    for (const char* separator = ""; bits != 0; separator = ", ") {
        const int first = std::countr_zero(bits);
        const int count = std::countr_one(bits >> first);
        text += concat(separator, first, count > 1 ? concat("-", first + count - 1) : "");
        bits &= ~static_cast<u32>(isa::low_bits(static_cast<unsigned>(first + count)));
    }
    return text;
}

std::string_view access_name(const ir::Instruction& access) {
    if (access.operation() == isa::Operation::Store) return "write";
    return access.operation() == isa::Operation::Atomic ? "atomic update" : "read";
}

}  // namespace simt::analysis
