// The notation for a row's syntax, which follows the PTX manual. After the opcode, `.x` is a required modifier,
// `(.x,.y)` is a choice of one, and `{.x,.y}` is an optional choice of one. Modifiers may come in any order. The types
// are not part of the syntax.
#pragma once

#include <string_view>
#include <vector>

namespace simt::isa {

/// One required modifier, or one choice between modifiers.
struct ModifierGroup {
    std::vector<std::string_view> choices;  ///< Without their dots.
    bool is_optional = false;
};

/// The first word of a syntax or an instruction: `mul` for `mul.wide`.
std::string_view opcode_word(std::string_view syntax);

std::vector<ModifierGroup> modifier_groups(std::string_view syntax);

/// Whether the syntax allows exactly these modifiers.
bool allows(std::string_view syntax, std::vector<std::string_view> words);

}  // namespace simt::isa
