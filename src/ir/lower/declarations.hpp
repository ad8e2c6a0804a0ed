// The sizes and values that PTX declarations stand for.
#pragma once

#include "isa/type.hpp"
#include "ptx/syntax.hpp"
#include "simt/values.hpp"

namespace simt::ir {

/// Throws a Failure for an unsupported type, such as `.texref`.
isa::Type type_of(const ptx::Variable& variable);
u64 element_bytes(const ptx::Variable& variable);
u64 size_of(const ptx::Variable& variable);
u64 alignment_of(const ptx::Variable& variable);

/// The bits of a constant when it is used as an operand or initialiser of `type`.
u64 bits_as(isa::Type type, ptx::Constant constant);

/// The sizes that a directive such as `.maxntid` gives, if the function has it.
std::optional<Dim3> dimensions(const ptx::Function& function, const std::string& directive);

}  // namespace simt::ir
