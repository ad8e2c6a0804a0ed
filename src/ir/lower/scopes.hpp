#pragma once

#include <deque>
#include <map>
#include <string>
#include <unordered_map>

#include "ptx/syntax.hpp"

namespace simt::ir {

/// The names that one pair of braces declares.
struct Scope {
    const Scope* parent = nullptr;
    std::unordered_map<std::string, const ptx::Variable*> variables;
    std::map<std::string, const ptx::Variable*, std::less<>> families;  ///< Declarations such as `%r<12>`.
    std::unordered_map<std::string, u32> labels;  ///< The index of the instruction that follows each label.
    std::unordered_map<std::string, const ptx::TargetList*> target_lists;

    /// These also search the enclosing scopes, and return null for a name that the function does not declare.
    const ptx::Variable* variable(const std::string& name) const;
    const u32* label(const std::string& name) const;
    const ptx::TargetList* target_list(const std::string& name) const;
};

/// A function's instructions in order, each with the names that it can see.
class ScopedBody {
public:
    struct Entry {
        const ptx::Instruction* instruction;
        const Scope* scope;
    };

    explicit ScopedBody(const ptx::Function& function);

    const std::vector<Entry>& instructions() const { return instructions_; }
    /// A label that one scope defines twice, if any.
    const ptx::Label* repeated_label() const { return repeated_label_; }

private:
    std::deque<Scope> scopes_;
    std::vector<Entry> instructions_;
    const ptx::Label* repeated_label_ = nullptr;
};

}  // namespace simt::ir
