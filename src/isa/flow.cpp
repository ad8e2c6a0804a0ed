#include "isa/flow.hpp"

namespace simt::isa {

Flow flow_of(const Form& form, const Modifiers& modifiers) {
    using enum Flow::Kind;
    const std::string_view name = form.opcode();
    const bool on_integers = !is_float(modifiers.first_type) && !is_float(modifiers.last_type) && !modifiers.has("sat");
    if (name == "selp") return {Selects, 2};
    if (name == "shfl") return {Shuffles, 1};
    if (form.takes_whole_warp) return {form.multiplies_matrices ? Multiplies : Exchanges};
    if (modifiers.last_type == Type::Pred) return {};
    if (name == "mov") return {Rearranges, static_cast<u8>(form.sources.size())};
    if (!on_integers) return {};
    if (name == "shl" || name == "shr" || name == "bfe" || (name == "cvt" && form.sources.size() == 1))
        return {Rearranges, 1};
    if (name == "shf" || name == "bfi" || name == "prmt") return {Rearranges, 2};
    if (name == "and") return {Masks, 2};
    if (name == "or") return {Merges, 2};
    const bool carries = form.results.size() == 1 && (name == "add" || name == "sub" || form.syntax == "mul.lo");
    return {carries ? Carries : Computes};
}

}  // namespace simt::isa
