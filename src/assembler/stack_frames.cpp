#include "assembler/stack_frames.hpp"

#include <algorithm>

namespace simt::assembler {
namespace {

u32 least_frame_size(const ir::Function& function) {
    constexpr u64 kReturnAddressBytes = 8;
    const bool makes_calls = std::ranges::any_of(function.instructions, [](const ir::Instruction& each) {
        using enum ir::Callee::Kind;
        return each.operation() == isa::Operation::Call &&
               (each.callee.kind == Function || each.callee.kind == Indirect);
    });
    u64 bytes = makes_calls && !function.text->is_kernel ? kReturnAddressBytes : 0;
    // Arguments and results travel in registers.
    for (const ir::Variable& local : function.locals) bytes += local.is_call_parameter ? 0 : local.size;
    return static_cast<u32>(bytes);
}

}  // namespace

std::vector<u32> frame_sizes(const ir::Kernel& kernel, const std::optional<toolchain::PtxasInput>& input) {
    // Unless code is relocatable, nvcc makes all its device functions internal.
    const bool is_relocatable = std::ranges::any_of(kernel.functions, [](const ir::Function& function) {
        return !function.text->is_kernel && function.text->linkage != ptx::Linkage::Internal;
    });
    const auto assembled =
        input ? toolchain::assembled_frames(*input, kernel.text->debug, is_relocatable) : std::nullopt;
    std::vector<u32> sizes;
    for (const ir::Function& function : kernel.functions) {
        if (!assembled) {
            sizes.push_back(least_frame_size(function));
        } else {
            const auto found = assembled->find(function.text->name);
            sizes.push_back(found == assembled->end() ? 0 : found->second);  // A missing one was inlined.
        }
    }
    return sizes;
}

}  // namespace simt::assembler
