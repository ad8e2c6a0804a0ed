#pragma once

#include <map>

#include "ir/lower/linker.hpp"
#include "ir/lower/scopes.hpp"

namespace simt::ir {

/// Turns the operands of one function's instructions into IR, creating its registers and locals as they appear.
class OperandResolver {
public:
    /// Whether a register must be exactly as wide as the operand. Loads, stores and conversions take wider ones.
    enum class Width { Exact, AtLeast };

    OperandResolver(Linker& linker, Function& function, ErrorContext context)
        : linker_(linker), function_(function), context_(std::move(context)) {}

    void enter(const ScopedBody::Entry& entry);
    const ErrorContext& context() const { return context_; }
    const Scope& scope() const { return *scope_; }

    /// Appends one operand for each scalar, splitting vectors, pairs, vector registers and 128-bit registers.
    void flatten(const ptx::Operand& operand, std::vector<ptx::Operand>& scalars) const;

    Operand source(const ptx::Operand& scalar, isa::Type type, Width width = Width::Exact);
    Operand result(const ptx::Operand& scalar, isa::Type type, Width width = Width::Exact);
    Operand carry();
    /// Creates a register for a micro-op.
    Operand temporary(isa::Type type);

    /// Appends the base of `[base+offset]` to the sources, and sets the offset and the space.
    void address(const ptx::Operand& operand, Instruction& instruction);
    /// The space that an instruction names, or Generic. `symbol` tells a kernel's `.param` from a call's.
    Space space(const isa::Modifiers& modifiers, const Operand& symbol) const;

    /// Resolves an argument or result of a call.
    Operand call_operand(const ptx::Operand& operand);
    /// Resolves one of the function's own parameters or results.
    Operand formal(const ptx::Variable& declaration);

    const ptx::Variable* declaration(const std::string& name) const;

private:
    std::optional<Operand> find_register(const std::string& name);
    Operand register_of(const ptx::Variable* declaration, const std::string& name, isa::Type type);
    Operand symbol(const ptx::Operand& operand);
    Operand local(const ptx::Variable& declaration);
    Operand typed(Operand operand, isa::Type type, Width width) const;

    Linker& linker_;
    Function& function_;
    ErrorContext context_;
    const Scope* scope_ = nullptr;
    std::map<std::pair<const ptx::Variable*, std::string>, u32> registers_;
    std::unordered_map<const ptx::Variable*, u32> locals_;
};

}  // namespace simt::ir
