#include "ptx/link_inputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "ptx/declaration.hpp"
#include "ptx/image.hpp"
#include "ptx/link.hpp"
#include "support/text.hpp"

namespace simt::ptx {
namespace {

bool exports(const Index& unit, const std::string& name) {
    return std::ranges::any_of(unit.find(name), [&](const Item* item) {
        Lexer lexer(unit.text_of(*item));
        return item->is_definition && parse_linkage(lexer) != Linkage::Internal;
    });
}

[[noreturn]] void fail_to_link(const std::string& reason) {
    throw Failure(Failure::Kind::InvalidPtx, "device code cannot be linked: " + reason);
}

}  // namespace

void LinkInputs::add(std::string_view input) {
    for (std::string& text : linkable_ptx(input, target_)) {
        Index unit(std::move(text));
        if (is_library(input)) {
            library_members_.push_back(std::move(unit));
        } else {
            units_.push_back(unit.text());
        }
    }
}

std::string LinkInputs::link(const std::function<bool(const std::string&)>& is_built_in) const {
    if (units_.empty()) fail_to_link("no input has any");
    std::vector<std::string> units = units_;
    std::set<const Index*> taken;
    while (true) {
        LinkedText linked = ptx::link(units);
        std::erase_if(linked.undefined, is_built_in);
        if (linked.undefined.empty()) return std::move(linked.text);
        const std::size_t before = taken.size();
        for (const std::string& name : linked.undefined) {
            const auto member =
                std::ranges::find_if(library_members_, [&](const Index& each) { return exports(each, name); });
            if (member != library_members_.end() && taken.insert(&*member).second) units.push_back(member->text());
        }
        if (taken.size() == before) fail_to_link(fmt::format("no input defines '{}'", demangle(linked.undefined[0])));
    }
}

}  // namespace simt::ptx
