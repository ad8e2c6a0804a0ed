#include "isa/syntax.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace simt::isa {

std::string_view opcode_word(std::string_view syntax) { return syntax.substr(0, syntax.find_first_of(".({")); }

std::vector<ModifierGroup> modifier_groups(std::string_view syntax) {
    std::vector<ModifierGroup> groups;
    syntax.remove_prefix(opcode_word(syntax).size());
    while (!syntax.empty()) {
        const char opening = syntax.front();
        std::string_view text =
            syntax.substr(0, opening == '.' ? syntax.find_first_of(".{(", 1) : syntax.find_first_of("})") + 1);
        syntax.remove_prefix(text.size());
        if (opening != '.') text = text.substr(1, text.size() - 2);

        groups.push_back({split(text, ','), opening == '{'});
        for (std::string_view& choice : groups.back().choices) choice.remove_prefix(1);
    }
    return groups;
}

bool allows(std::string_view syntax, std::vector<std::string_view> words) {
    for (const ModifierGroup& group : modifier_groups(syntax)) {
        const auto chosen = std::ranges::find_first_of(words, group.choices);
        if (chosen != words.end()) {
            words.erase(chosen);
        } else if (!group.is_optional) {
            return false;
        }
    }
    return words.empty();
}

}  // namespace simt::isa
