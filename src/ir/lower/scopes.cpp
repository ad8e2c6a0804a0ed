#include "ir/lower/scopes.hpp"

#include <cctype>
#include <charconv>

namespace simt::ir {
namespace {

void declare(Scope& scope, const ptx::Variable& variable) {
    if (variable.family) {
        scope.families[variable.name] = &variable;
    } else {
        scope.variables[variable.name] = &variable;
    }
}

/// Tries every split of the name, because `%r12` could be register 12 of `%r<N>` or register 2 of `%r1<N>`.
const ptx::Variable* family_of(const Scope& scope, std::string_view name) {
    for (std::size_t stem = name.size(); stem > 1 && std::isdigit(static_cast<unsigned char>(name[stem - 1])) != 0;) {
        --stem;
        const auto family = scope.families.find(name.substr(0, stem));
        u32 number = 0;
        const bool fits = std::from_chars(name.data() + stem, name.data() + name.size(), number).ec == std::errc{};
        if (family != scope.families.end() && fits && number < family->second->family) return family->second;
    }
    return nullptr;
}

}  // namespace

const ptx::Variable* Scope::variable(const std::string& name) const {
    for (const Scope* scope = this; scope != nullptr; scope = scope->parent) {
        if (const auto found = scope->variables.find(name); found != scope->variables.end()) return found->second;
        if (const ptx::Variable* family = family_of(*scope, name)) return family;
    }
    return nullptr;
}

const u32* Scope::label(const std::string& name) const {
    for (const Scope* scope = this; scope != nullptr; scope = scope->parent) {
        if (const auto found = scope->labels.find(name); found != scope->labels.end()) return &found->second;
    }
    return nullptr;
}

const ptx::TargetList* Scope::target_list(const std::string& name) const {
    for (const Scope* scope = this; scope != nullptr; scope = scope->parent) {
        if (const auto found = scope->target_lists.find(name); found != scope->target_lists.end()) return found->second;
    }
    return nullptr;
}

ScopedBody::ScopedBody(const ptx::Function& function) {
    std::vector<Scope*> open{&scopes_.emplace_back()};
    for (const ptx::Variable& variable : function.results) declare(*open.back(), variable);
    for (const ptx::Variable& variable : function.parameters) declare(*open.back(), variable);

    for (const ptx::Statement& statement : function.body) {
        Scope& scope = *open.back();
        if (const auto* instruction = std::get_if<ptx::Instruction>(&statement)) {
            instructions_.push_back({instruction, &scope});
        } else if (const auto* variable = std::get_if<ptx::Variable>(&statement)) {
            declare(scope, *variable);
        } else if (const auto* label = std::get_if<ptx::Label>(&statement)) {
            if (!scope.labels.emplace(label->name, instructions_.size()).second) repeated_label_ = label;
        } else if (const auto* list = std::get_if<ptx::TargetList>(&statement)) {
            scope.target_lists[list->name] = list;
        } else if (std::holds_alternative<ptx::OpenScope>(statement)) {
            open.push_back(&scopes_.emplace_back(Scope{.parent = &scope}));
        } else {
            open.pop_back();
        }
    }
}

}  // namespace simt::ir
