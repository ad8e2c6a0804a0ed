// The sizes and values that PTX declarations stand for.
#pragma once

#include "isa/type.hpp"
#include "ptx/syntax.hpp"

namespace simt::ir {

/// Throws a Failure for a type that we lack, such as `.texref`.
isa::Type type_of(const ptx::Variable& variable);
u64 element_bytes(const ptx::Variable& variable);
u64 size_of(const ptx::Variable& variable);
u64 alignment_of(const ptx::Variable& variable);

/// A constant as an operand or initialiser of that type.
u64 bits_as(isa::Type type, ptx::Constant constant);

}  // namespace simt::ir
